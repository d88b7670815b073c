// Follows the running launches, and reports on one that hangs, that faults, or that a signal asks about.
#ifndef DEBUG_PRINT_PROCESS_FLIGHT_MONITOR_H
#define DEBUG_PRINT_PROCESS_FLIGHT_MONITOR_H

#include "channel/ring_reader.h"
#include "format/flight_text.h"

#include <debug_print/detail/abi/channel.h>

#include <chrono>
#include <deque>
#include <list>
#include <mutex>

namespace debug_print::runtime {

class session;

// What the host sees of one context's launches.
class flight_board {
public:
  virtual ~flight_board() = default;
  virtual const flight* flights() const = 0; // max_launches of them
  // Unless `gap` is zero, a second copy follows that is that much later. Throws with what to say instead.
  virtual std::vector<u8> read_crumbs(crumb_extent extent, std::chrono::milliseconds gap) = 0;
};

// From now on the signal asks for a report. A process that has none to give says so.
void answer_signal(int signal);

// Thread-safe. It may take the session's turn, so it is not called in that.
class flight_monitor {
public:
  explicit flight_monitor(session& s) : session_(s) {}

  // Returns the number for crumb_needs.
  u32 add_places(std::vector<known_place> places);

  void open(std::shared_ptr<flight_board> board, std::shared_ptr<ring_memory> ring, int device);
  void close(const ring_memory& ring);

  // For the launches on the device, if that is known, or else on any.
  void report_fault(std::string_view fault, std::optional<int> device);

  // At exit: lets a report be completed, and says which reported launches have ended.
  void finish();

private:
  using seconds = std::chrono::duration<double>;

  struct followed {
    flight launch{};
    seconds run_time{};
    bool is_reported = false;
  };
  struct context {
    std::shared_ptr<flight_board> board;
    std::shared_ptr<ring_memory> ring;
    int device;
    u64 last_wait = 0;
    std::array<followed, max_launches> launches = {};
  };

  [[noreturn]] void look_forever();
  void look(seconds elapsed);
  void report(const context& where, size_t index, std::string_view state,
              std::chrono::milliseconds gap);
  std::string name_of_launch(const context& where, const flight& launch);

  session& session_;
  std::mutex mutex_;
  std::list<context> contexts_;
  std::mutex places_mutex_; // a launch does not wait for a report
  std::deque<std::vector<known_place>> places_;
};

} // namespace debug_print::runtime

#endif

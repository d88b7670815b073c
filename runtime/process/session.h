// The runtime's state in one process: the options, the printer, and the thread that drains the
// rings. It makes no CUDA call, and is never destroyed, so that static destructors can dump too.
#ifndef DEBUG_PRINT_PROCESS_SESSION_H
#define DEBUG_PRINT_PROCESS_SESSION_H

#include "channel/inbox.h"
#include "core/reentry.h"
#include "process/flight_monitor.h"
#include "process/launch_book.h"
#include "process/option_book.h"
#include "process/printer.h"

#include <atomic>
#include <cfenv>
#include <list>

namespace debug_print::runtime {

// Put one on the stack of each entry point. The user's errno and floating-point flags survive it,
// and the user's rounding and flush-to-zero modes do not reach our formatting.
class guest_scope {
public:
  guest_scope() {
    std::fegetenv(&environment_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~guest_scope() {
    std::fesetenv(&environment_);
    errno = error_;
  }
  guest_scope(const guest_scope&) = delete;
  guest_scope& operator=(const guest_scope&) = delete;

private:
  int error_ = errno;
  inside_runtime inside_;
  std::fenv_t environment_{};
};

class session final : private recipient {
public:
  // Null if the options turn debug_print off in this process.
  static session* get();

  // Whether get() has returned null. It starts nothing.
  static bool is_off();

  const option_values& options() const { return choices_.current(); }
  option_book& choices() { return choices_; }
  model_watches& watches() { return watches_; }
  site_book& sites() { return sites_; }
  launch_book& launches() { return launches_; }
  flight_monitor& flights() { return flights_; }

  // Prints what has arrived, and goes on under other options.
  void change_options(const option_book::choice& chosen);

  // Prints a record of host code, after the device records that have arrived.
  void print_now(record r);

  // Counts a dump that a signal handler cannot make. Safe there.
  void skip_in_handler(const host_request& request);

  // Starts draining a ring. It is kept until close_ring(). `on_question` must not block: it is called
  // for each new memory_question.
  void open_ring(std::shared_ptr<ring_memory> memory, int device,
                 std::function<void()> on_question);
  void close_ring(const ring_memory& memory);

  // Returns once the records of all finished launches are printed.
  void catch_up();

  // Prints whatever has arrived, complete or held back. After a fault, it also names the launches that
  // were unfinished on the device, if that is known, or else on any.
  void print_remains(std::string_view fault = {}, std::optional<int> device = std::nullopt);

  // Prints a report after the records that have arrived.
  void print_report(const flight_report& report);
  [[noreturn]] void stop_program();

  // The bytes read so far, to tell a slow kernel from a hung one.
  u64 progress() const { return progress_; }

  // The number by which records name a kernel.
  u32 kernel_number(const std::string& name);
  std::string kernel_name(u32 kernel) override;

private:
  struct source {
    source(std::shared_ptr<ring_memory> ring, int device, const option_values& options,
           recipient& to)
        : memory(std::move(ring)), mail(*memory, device, options, to) {}

    std::shared_ptr<ring_memory> memory;
    inbox mail;
    std::function<void()> on_question;
    u64 seen_question = 0;
    std::atomic<u64> printed_to{0};
    std::atomic<u64> seen_alarm{0};
  };

  explicit session(option_values options);

  void deliver(record& r, form_id form) override { printer_.print(r, form); }
  std::shared_ptr<element_store> make_store(u64 front_bytes, u64 bytes) override {
    return printer_.make_store(front_bytes, bytes);
  }
  void warn(std::string_view message) override;
  void launch_ended(const finished_launch& launch) override { printer_.end_launch(launch); }
  void site_was_reached(u64 id) override { sites_.mark_reached(id); }
  void complete(launch_origin& origin) override { launches_.complete(origin); }
  std::string remark_on_stray(u64 address) override { return launches_.remark_on_stray(address); }
  std::string remark_on_pointer(const launch_origin& origin, u64 address) override {
    return launches_.remark_on_pointer(kernel_number(origin.kernel), origin.number, address);
  }
  std::string list_pointers(const launch_origin& origin) override {
    return launches_.list_pointers(kernel_number(origin.kernel), origin.number);
  }

  std::unique_lock<dump_mutex> take_turn();
  bool has_printed_finished_launches();
  bool pump();
  [[noreturn]] void drain_forever();
  void finish();
  void follow_forks();

  option_values options_; // a copy for the printer and the sites, which changes under their locks
  option_book choices_;
  model_watches watches_;
  site_book sites_;
  launch_book launches_;
  flight_monitor flights_{*this};

  // The drain thread writes these all the time, so what launches read is in other cache lines.
  alignas(128) dump_mutex mutex_; // for the printer and the inboxes; taken before the other two
  std::atomic<int> waiting_{0};   // the program's threads that want it, which go first
  printer printer_;
  bool draining_ = false;
  std::atomic<u64> progress_{0};
  std::atomic<u64> skipped_in_handlers_{0};

  alignas(128) std::atomic<bool> is_drain_awake_{false};
  dump_mutex sources_mutex_; // a change to the list takes both
  std::list<source> sources_;

  dump_mutex kernels_mutex_;
  std::vector<std::string> kernels_{""};
};

} // namespace debug_print::runtime

#endif

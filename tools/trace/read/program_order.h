// An order of records that follows the program, and does not depend on how threads were scheduled.
#ifndef DEBUG_PRINT_TOOLS_TRACE_READ_PROGRAM_ORDER_H
#define DEBUG_PRINT_TOOLS_TRACE_READ_PROGRAM_ORDER_H

#include "trace/read/console.h"

#include <map>

namespace debug_print::tools {

struct process_id {
  u64 file = 0;
  u32 process = 0;
  std::optional<int> rank;

  auto operator<=>(const process_id&) const = default;
};

struct launch_id {
  launch_id(const process_id& owner, const launch_origin& origin)
      : process(owner), number(origin.number), replay(origin.replay), kernel(origin.kernel) {}

  process_id process;
  u32 number;
  std::optional<u32> replay;
  std::string kernel;

  auto operator<=>(const launch_id&) const = default;
};

inline bool is_from_kernel(const record& r) { return r.launch && !r.launch->kernel.empty(); }

inline bool is_replayed(const record& r) { return r.launch && r.launch->replay; }

struct program_order {
  u64 event = 0; // counts the process's launches and host records
  u32 step = 0;  // counts the thread's records; the whole grid's come first and last
  u32 line = 0;
  std::array<u32, 6> place{}; // the block and the thread, z first
  int rank = 0;

  auto operator<=>(const program_order&) const = default;
};

// Takes the records in the order of their trace.
class order_counter {
public:
  program_order next(const record& r, const process_id& process);
  void end(const launch_id& launch) { launches_.erase(launch); }

  // How many earlier executions of the kernel had records, whether launched or replayed.
  u32 turn_of(const launch_id& open) const { return launches_.at(open).turn; }

private:
  struct open_launch {
    u64 event;
    u32 turn;
    std::map<std::array<u32, 6>, u32> steps;
  };

  std::map<process_id, u64> events_;
  std::map<std::pair<process_id, std::string>, u32> turns_;
  std::map<launch_id, open_launch> launches_;
};

} // namespace debug_print::tools

#endif

// The stretches of memory that a run's tensors occupy. Tensors that overlap share one.
#ifndef DEBUG_PRINT_TOOLS_TRACE_READ_STORAGE_MAP_H
#define DEBUG_PRINT_TOOLS_TRACE_READ_STORAGE_MAP_H

#include "trace/read/trace_set.h"

namespace debug_print::tools {

class storage_map {
public:
  static constexpr size_t max_stretches = 100000;

  struct stretch {
    u64 first;
    u64 end;
  };

  // Equal addresses are the same memory only within one of these.
  struct domain {
    process_id process;
    memory_space space;
    std::string kernel; // of shared memory

    auto operator<=>(const domain&) const = default;
  };

  using key = std::pair<domain, u64>; // the stretch's first address

  void add(const stored_record& s);

  // Once all records have been added. None for registers, structs, and views that were not read.
  std::optional<key> find(const stored_record& s) const;
  u64 end_of(const key& start) const { return ends_.at(start); }

  bool overflowed() const { return overflowed_; }

private:
  std::map<key, u64> ends_;
  bool overflowed_ = false;
};

} // namespace debug_print::tools

#endif

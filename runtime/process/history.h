// The records that DEBUG_PRINT_LAST holds back.
#ifndef DEBUG_PRINT_PROCESS_HISTORY_H
#define DEBUG_PRINT_PROCESS_HISTORY_H

#include "process/trigger_report.h"

#include <deque>

namespace debug_print::runtime {

class history {
public:
  struct entry {
    record value;
    std::optional<finished_launch> end = {}; // of its launch, if it is the last record of that
  };

  // Keeps a copy, and drops the oldest beyond `most`, or beyond a bound on their bytes.
  record& add(const record& r, u64 most);
  void end_launch(const finished_launch& launch);

  const std::deque<entry>& entries() const { return entries_; }
  u64 dropped() const { return dropped_; }

private:
  std::deque<entry> entries_;
  u64 bytes_ = 0;
  u64 dropped_ = 0;
};

// If one of the record's elements offends, says so in the record.
void judge(record& r, trigger_rule trigger, trigger_counts& seen);

} // namespace debug_print::runtime

#endif

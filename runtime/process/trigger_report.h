// What a trigger has looked at, so that its silence is not taken for more than it is.
#ifndef DEBUG_PRINT_PROCESS_TRIGGER_REPORT_H
#define DEBUG_PRINT_PROCESS_TRIGGER_REPORT_H

#include "core/options.h"
#include "core/record.h"

#include <debug_print/detail/abi/ring.h>

#include <bitset>

namespace debug_print::runtime {

struct trigger_counts {
  // Values in host memory.
  u64 checked = 0;
  u64 unwritten = 0;
  u64 not_floats = 0;
  u64 unreadable_tensors = 0;
  std::bitset<trigger_note_kinds> on_device = {};
  bool skips_runtime = false; // a wildcard's site checks further values by itself

  void add(const trigger_counts& more);
  bool any() const;
};

trigger_counts trigger_notes_in(const mailbox& box);

// The trigger as kernels apply it, and what lets them pass a site without a call.
trigger_rule rule_for_kernels(const option_values& options);
quiet_range quiet_range_of(const trigger_rule& trigger);

// The line for a run in which nothing offended.
std::string explain_quiet_trigger(const trigger_counts& counts);

} // namespace debug_print::runtime

#endif

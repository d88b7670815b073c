// The Python module's watches on models: the trigger of each, and what has offended it.
#ifndef DEBUG_PRINT_PROCESS_MODEL_WATCHES_H
#define DEBUG_PRINT_PROCESS_MODEL_WATCHES_H

#include "core/record.h"
#include "core/reentry.h"

#include <debug_print/detail/abi/trigger.h>

#include <deque>

namespace debug_print::runtime {

// Thread-safe. The watches are numbered from 1.
class model_watches {
public:
  // What the printer is to do with an offending record.
  struct verdict {
    bool is_first; // of its pass through the model; the others only follow from that one
    bool stops;
  };

  // With an inactive trigger, the watch follows DEBUG_PRINT_TRIGGER.
  u32 add(const trigger_rule& trigger, bool stops);
  trigger_rule trigger_of(u32 number) const;

  verdict judge(const record& offender);

  // The name of the first record that offended; empty if none has.
  std::string first_offender(u32 number) const;

private:
  // The call of the model, and the graph and replay that repeat it.
  using pass = std::tuple<u16, std::optional<u32>, std::optional<u32>>;

  struct watch {
    trigger_rule trigger;
    bool stops;
    std::string first_offender = {};
    std::optional<pass> latest_offence = {};
  };

  mutable dump_mutex mutex_;
  std::deque<watch> watches_;
};

} // namespace debug_print::runtime

#endif

#include "process/model_watches.h"

namespace debug_print::runtime {

u32 model_watches::add(const trigger_rule& trigger, bool stops) {
  const std::scoped_lock lock(mutex_);
  watches_.push_back({trigger, stops});
  return static_cast<u32>(watches_.size());
}

trigger_rule model_watches::trigger_of(u32 number) const {
  if (number == 0)
    return {};
  const std::scoped_lock lock(mutex_);
  return watches_.at(number - 1).trigger;
}

model_watches::verdict model_watches::judge(const record& offender) {
  const std::scoped_lock lock(mutex_);
  watch& w = watches_.at(offender.watch - 1);
  if (w.first_offender.empty())
    w.first_offender = offender.name;
  const launch_origin origin = offender.launch.value_or(launch_origin());
  const pass now(offender.watch_pass, origin.graph, origin.replay);
  return {std::exchange(w.latest_offence, now) != now, w.stops};
}

std::string model_watches::first_offender(u32 number) const {
  const std::scoped_lock lock(mutex_);
  return watches_.at(number - 1).first_offender;
}

} // namespace debug_print::runtime

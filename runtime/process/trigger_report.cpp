#include "process/trigger_report.h"

#include "core/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace debug_print::runtime {

void trigger_counts::add(const trigger_counts& more) {
  checked += more.checked;
  unwritten += more.unwritten;
  not_floats += more.not_floats;
  unreadable_tensors += more.unreadable_tensors;
  uses_device = uses_device || more.uses_device;
}

bool trigger_counts::any() const {
  return (checked | unwritten | not_floats | unreadable_tensors) != 0 || uses_device;
}

std::string explain_quiet_trigger(const trigger_counts& counts, bool checks_unwritten) {
  if (!counts.any())
    return "DEBUG_PRINT_TRIGGER checked no values: no site had any, or the filters let none "
           "through";
  std::string line = counts.checked == 0 ? "DEBUG_PRINT_TRIGGER checked no values"
                                         : fmt::format("DEBUG_PRINT_TRIGGER found nothing in {}",
                                                       counted(counts.checked, "value"));
  if (counts.uses_device)
    line += " on the host";

  std::vector<std::string> skipped;
  if (counts.unwritten != 0)
    skipped.push_back(counted(counts.unwritten, "value") +
                      " that may be unwritten (add ,all to check them)");
  if (counts.not_floats != 0)
    skipped.push_back(counted(counts.not_floats, "value") +
                      " of types that are not floating-point");
  if (counts.unreadable_tensors != 0)
    skipped.push_back(counted(counts.unreadable_tensors, "tensor") + " that could not be read");
  if (!skipped.empty())
    line += fmt::format("; it skipped {}", fmt::join(skipped, ", and "));

  if (counts.uses_device)
    line += fmt::format("; on the GPU it found nothing, but does not count, and may have skipped "
                        "every value as an integer{}",
                        checks_unwritten ? "" : " or as unwritten (add ,all to check those)");
  return line;
}

} // namespace debug_print::runtime

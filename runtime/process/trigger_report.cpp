#include "process/trigger_report.h"

#include "core/text.h"

#include <debug_print/detail/device/machine.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace debug_print::runtime {
namespace {

std::string describe_checked(const trigger_counts& counts) {
  const std::string on_host =
      (counts.skips_runtime ? "at least " : "") + counted(counts.checked, "value");
  if (!counts.on_device[checked_values])
    return counts.checked == 0
               ? "checked no values"
               : fmt::format("found nothing in {}{}", on_host,
                             counts.on_device.any() ? " on the host, and checked none on the GPU"
                                                    : "");
  return fmt::format("found nothing in {}the values that it checked on the GPU",
                     counts.checked == 0 ? "" : on_host + " on the host, nor in ");
}

} // namespace

void trigger_counts::add(const trigger_counts& more) {
  checked += more.checked;
  unwritten += more.unwritten;
  not_floats += more.not_floats;
  unreadable_tensors += more.unreadable_tensors;
  on_device |= more.on_device;
  skips_runtime = skips_runtime || more.skips_runtime;
}

bool trigger_counts::any() const {
  return (checked | unwritten | not_floats | unreadable_tensors) != 0 || on_device.any();
}

trigger_rule rule_for_kernels(const option_values& options) {
  trigger_rule rule = options.trigger;
  // The host could discard the first, and with it the only one.
  rule.stops_at_first =
      !rule.checks_unwritten && options.names.empty() && !options.needed_elements().sliced;
  return rule;
}

quiet_range quiet_range_of(const trigger_rule& trigger) {
  if (!trigger.active)
    return {0, -1, -1};
  const auto bound = bit_copy<double>(trigger.bound);
  const auto nearest = static_cast<float>(bound);
  return {1, nearest > bound ? std::nextafter(nearest, 0.0F) : nearest, bound};
}

trigger_counts trigger_notes_in(const mailbox& box) {
  trigger_counts counts;
  for (size_t note = 0; note < counts.on_device.size(); ++note)
    counts.on_device[note] = machine::load(&box.trigger_notes[note]) != 0;
  return counts;
}

std::string explain_quiet_trigger(const trigger_counts& counts) {
  if (!counts.any())
    return "DEBUG_PRINT_TRIGGER checked no values: no site had any, or the filters let none "
           "through";
  std::vector<std::string> skipped;
  const auto list = [&](u64 on_host, trigger_note note, const char* noun, std::string_view why) {
    std::string amount = on_host != 0 ? counted(on_host, noun) : "";
    if (counts.on_device[note])
      amount +=
          on_host != 0 ? " on the host and more on the GPU" : fmt::format("{}s on the GPU", noun);
    if (!amount.empty())
      skipped.push_back(fmt::format("{} {}", amount, why));
  };
  list(counts.unwritten, skipped_unwritten, "value",
       "that may be unwritten (add ,all to check them)");
  list(counts.not_floats, skipped_integers, "value", "of types that are not floating-point");
  list(counts.unreadable_tensors, skipped_unreadable, "tensor", "that could not be read");
  list(0, skipped_large, "tensor",
       fmt::format("of more than {} elements, in all threads but the first", max_solo_scan));
  return fmt::format("DEBUG_PRINT_TRIGGER {}{}{}", describe_checked(counts),
                     skipped.empty() ? "" : "; it skipped ", fmt::join(skipped, ", and "));
}

} // namespace debug_print::runtime

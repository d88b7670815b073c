#include "trace/read/storage_map.h"

#include <algorithm>
#include <cmath>

namespace debug_print::tools {
namespace {

// From the lowest byte that the whole view reaches to just past the highest. A layout that strides
// cannot express is taken to be dense. A record does not give the size of a struct.
std::optional<storage_map::stretch> reach_of(const record& r) {
  const bool is_empty = std::ranges::count(r.axes, 0, &axis::extent) != 0;
  if (!r.address || !r.has_elements || is_empty || r.space == memory_space::none ||
      r.space == memory_space::registers || r.type == dtype::composite)
    return std::nullopt;
  long double lowest = 0;
  long double highest = 0;
  for (const axis& a : r.axes) {
    const auto extent = static_cast<long double>(a.extent);
    if (r.has_stride)
      (a.stride < 0 ? lowest : highest) += (extent - 1) * static_cast<long double>(a.stride);
    else
      highest = ((highest + 1) * extent) - 1;
  }
  const long double item_bytes = facts_of(r.type).packed_bits() / 8.0L;
  const auto address = static_cast<long double>(*r.address);
  const long double first = std::floor(address + (lowest * item_bytes));
  const long double end = std::ceil(address + ((highest + 1) * item_bytes));
  if (first < 0 || end >= 0x1p64L)
    return std::nullopt;
  return storage_map::stretch{static_cast<u64>(first), static_cast<u64>(end)};
}

storage_map::domain domain_of(const stored_record& s) {
  const record& r = s.value;
  return {s.process, r.space, r.space == memory_space::shared && r.launch ? r.launch->kernel : ""};
}

} // namespace

void storage_map::add(const stored_record& s) {
  std::optional<stretch> reach = reach_of(s.value);
  if (!reach)
    return;
  const domain where = domain_of(s);
  auto next = ends_.lower_bound({where, reach->end});
  while (next != ends_.begin()) {
    const auto before = std::prev(next);
    if (before->first.first != where || before->second <= reach->first)
      break;
    reach = {std::min(reach->first, before->first.second), std::max(reach->end, before->second)};
    next = ends_.erase(before);
  }
  if (ends_.size() < max_stretches)
    ends_.emplace_hint(next, key{where, reach->first}, reach->end);
  else
    overflowed_ = true;
}

std::optional<storage_map::key> storage_map::find(const stored_record& s) const {
  const std::optional<stretch> reach = reach_of(s.value);
  if (!reach)
    return std::nullopt;
  const domain where = domain_of(s);
  const auto next = ends_.upper_bound({where, reach->first});
  if (next == ends_.begin())
    return std::nullopt;
  const auto& [start, end] = *std::prev(next);
  return start.first == where && reach->end <= end ? std::optional(start) : std::nullopt;
}

} // namespace debug_print::tools

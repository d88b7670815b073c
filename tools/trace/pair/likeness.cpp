#include "trace/pair/likeness.h"

#include "format/heat.h"

#include <algorithm>
#include <cmath>

namespace debug_print::tools {
namespace {

constexpr u64 max_samples = 64;

// From 0 to 1, or 2 if they cannot be compared.
double distance(const sketch& a, const sketch& b) {
  if (a.elements != b.elements || a.values.size() != b.values.size())
    return 2;
  double sum = 0;
  for (size_t i = 0; i < a.values.size(); ++i) {
    const double x = a.values[i] / 2; // halves keep the sums finite
    const double y = b.values[i] / 2;
    if (x != y && !(std::isnan(x) && std::isnan(y)))
      sum += std::isfinite(x - y) ? std::abs(x - y) / (std::abs(x) + std::abs(y)) : 1;
  }
  return sum / max_samples;
}

} // namespace

sketch::sketch(const record& r) : elements(r.selected_count()) {
  const u64 count = has_heat(r) ? std::min(elements, max_samples) : 0;
  for (u64 i = 0; i < count; ++i)
    values.push_back(heat_of(r, (elements * i / count) + (i % (elements / count))));
}

std::vector<std::pair<size_t, size_t>> pair_by_likeness(std::span<const sketch> a,
                                                        std::span<const sketch> b) {
  std::vector<std::tuple<double, u32, u32>> candidates;
  for (u32 i = 0; i < a.size(); ++i)
    for (u32 j = 0; j < b.size(); ++j)
      candidates.emplace_back(distance(a[i], b[j]), i, j);
  std::ranges::sort(candidates);
  std::vector<bool> a_is_taken(a.size());
  std::vector<bool> b_is_taken(b.size());
  std::vector<std::pair<size_t, size_t>> pairs;
  for (const auto& [ignored, i, j] : candidates)
    if (!a_is_taken[i] && !b_is_taken[j]) {
      a_is_taken[i] = b_is_taken[j] = true;
      pairs.emplace_back(i, j);
    }
  return pairs;
}

} // namespace debug_print::tools

#include "trace/compare/pattern.h"

#include "format/heat.h"
#include "trace/read/elements.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace debug_print::tools {
namespace {

constexpr u64 sample_blocks = 64;
constexpr u64 max_verified = u64{1} << 22;
constexpr u64 max_located = u64{1} << 20;
constexpr double least_density = 0.6;

struct sampled {
  u64 position;
  double a;
  double b;
};

// A hypothesis: the value that A would have, or none where it says nothing.
using prediction = std::function<std::optional<double>(const sampled&)>;

class relation_finder {
public:
  relation_finder(const comparer& values, double noise) : values_(values) {
    const u64 total = values.a.kept_count();
    const u64 spacing = divide_up(total, sample_blocks);
    std::vector<double> sizes;
    for (u64 start = 0; start < total; start += spacing) {
      // Each at another place in its part, so that the blocks do not line up with the rows.
      const u64 room = std::min(spacing, total - start);
      const u64 length = std::min(room, stretch_length);
      const u64 first = start + (mix(start, total) % (room - length + 1));
      for (u64 at = first; at < first + length; ++at) {
        sample_.push_back({at, heat_of(values.a, at), b_at(at)});
        if (std::isnormal(sample_.back().b))
          sizes.push_back(std::abs(sample_.back().b));
      }
    }
    std::ranges::sort(sizes);
    typical_ = sizes.empty() ? 0 : sizes[sizes.size() / 2];
    double mean = 0;
    for (const sampled& s : sample_)
      mean += distance(s.a, s.b) / static_cast<double>(sample_.size());
    within_ = noise == 0 ? 0 : std::max(mean / 100, std::min(noise, mean / 2));
  }

  std::vector<pattern> run() {
    const std::vector<i64> in_a = squeezed(held_shape(values_.a));
    const std::vector<i64> in_b = squeezed(held_shape(values_.b));
    try_transposes(in_a, in_b);
    try_shifts();
    try_factor();
    try_offset();
    return found_;
  }

private:
  double b_at(u64 position) const { return heat_of(values_.b, position); }

  double distance(double a, double b) const {
    if (a == b || (std::isnan(a) && std::isnan(b)))
      return 0;
    const double share = std::abs(a - b) / (std::abs(b) + typical_);
    return share < 1 ? share : 1;
  }

  // It must explain nearly all that is wrong, and spoil next to nothing that is right.
  bool fits(const prediction& predict) const {
    u64 wrong = 0;
    u64 unexplained = 0;
    for (const sampled& s : sample_)
      if (const std::optional<double> expected = predict(s)) {
        wrong += distance(s.a, s.b) > within_ ? 1 : 0;
        unexplained += distance(s.a, *expected) > within_ ? 1 : 0;
      }
    return wrong >= 3 && unexplained <= (within_ == 0 ? 0 : wrong / 50);
  }

  // What the sample bears out is then held against every element.
  bool claim(pattern p, const prediction& predict) {
    if (!fits(predict))
      return false;
    const u64 total = values_.a.kept_count();
    u64 exceptions = 0;
    for (u64 at = 0; total <= max_verified && at < total; ++at) {
      const sampled s{at, heat_of(values_.a, at), b_at(at)};
      const std::optional<double> expected = predict(s);
      exceptions += expected && distance(s.a, *expected) > std::min(8 * within_, 0.5) ? 1 : 0;
    }
    if (exceptions > total / 50)
      return false;
    if (total > max_verified)
      p.words += ", going by a sample";
    else if (exceptions != 0)
      p.words += ", except in " + counted(exceptions, "element");
    found_.push_back(std::move(p));
    return true;
  }

  // That A, as matrices of `rows` by `columns`, holds the transposes of B's.
  prediction transposed(u64 rows, u64 columns) const {
    return [=, this](const sampled& s) {
      const u64 at = s.position % (rows * columns);
      return b_at(s.position - at + (at % columns * rows) + (at / columns));
    };
  }

  void try_transposes(const std::vector<i64>& in_a, const std::vector<i64>& in_b) {
    for (const std::vector<i64>& shape : {in_a, in_b}) {
      if (shape.size() < 2)
        continue;
      const auto rows = static_cast<u64>(shape[shape.size() - 2]);
      const auto columns = static_cast<u64>(shape.back());
      const pattern p{"transpose", shape.size() == 2 ? "A holds B transposed"
                                                     : "A holds B with its last two axes swapped"};
      if (claim(p, transposed(rows, columns)) || claim(p, transposed(columns, rows)))
        return;
    }
  }

  void try_shifts() {
    const std::vector<axis>& axes = values_.a.axes;
    u64 stride = 1;
    for (size_t number = axes.size(); number-- > 0;) {
      const auto extent = static_cast<u64>(axes[number].count);
      for (const bool is_late : {true, false}) {
        const auto shifted = [&](const sampled& s) -> std::optional<double> {
          if (s.position / stride % extent == (is_late ? 0 : extent - 1))
            return std::nullopt;
          return b_at(is_late ? s.position - stride : s.position + stride);
        };
        // With two indices, half of the tensor would go unexplained.
        if (extent > 2)
          claim({"shift", fmt::format("A is B shifted by one along axis {}: A[i] = B[i {} 1]",
                                      number, is_late ? '-' : '+')},
                shifted);
      }
      stride *= extent;
    }
  }

  // The median, so that a few huge or stray values do not sway it.
  template <class Estimate> double median_of(const Estimate& estimate) const {
    std::vector<double> all;
    for (const sampled& s : sample_)
      if (const double x = estimate(s); std::isfinite(x))
        all.push_back(x);
    std::ranges::sort(all);
    return all.empty() ? NAN : all[all.size() / 2];
  }

  void try_factor() {
    const double factor =
        median_of([&](const sampled& s) { return std::abs(s.b) >= typical_ ? s.a / s.b : NAN; });
    claim(factor == 0 ? pattern{"zeros", "A holds zeros"}
                      : pattern{"factor", "A is B times " + digits(factor)},
          [&](const sampled& s) { return factor * s.b; });
  }

  void try_offset() {
    const double offset = median_of([](const sampled& s) { return s.a - s.b; });
    claim({"offset",
           fmt::format("A is B {} {:.4g}", offset < 0 ? "minus" : "plus", std::abs(offset))},
          [&](const sampled& s) { return s.b + offset; });
  }

  // Enough of them to show how it departs from 1.
  static std::string digits(double factor) {
    const double wanted = 2 - std::floor(std::log10(std::abs(factor - 1)));
    return fmt::format("{:.{}g}", factor,
                       wanted > 4 ? static_cast<int>(std::min(wanted, 17.0)) : 4);
  }

  const comparer& values_;
  std::vector<sampled> sample_;
  double typical_ = 0;
  double within_ = 0;
  std::vector<pattern> found_;
};

// The least arithmetic progression that holds the indices given.
struct progression {
  u64 extent;
  u64 first = no_index;
  u64 last = 0;
  u64 step = 0;

  void add(u64 index) {
    if (step != 1 && first != no_index)
      step = std::gcd(step, std::max(index, first) - std::min(index, first));
    first = std::min(first, index);
    last = std::max(last, index);
  }
  u64 count() const { return step == 0 ? 1 : ((last - first) / step) + 1; }
  bool is_all() const { return count() == extent; }
};

std::string ordinal(u64 n) {
  const u64 digit = n / 10 % 10 == 1 ? 0 : n % 10;
  return fmt::format("{}{}", n, digit == 1 ? "st" : digit == 2 ? "nd" : digit == 3 ? "rd" : "th");
}

std::optional<pattern> describe(const progression& p, std::string_view noun) {
  const std::string amount = p.count() == 1 ? std::string(noun) : counted(p.count(), noun);
  if (p.step > 1) {
    if (p.count() < 3 || p.first >= 2 * p.step || p.last + (2 * p.step) < p.extent)
      return std::nullopt;
    return pattern{"every_nth", fmt::format("every {} {}", ordinal(p.step), noun)};
  }
  if (p.last + 1 == p.extent)
    return pattern{"last", "the last " + amount};
  if (p.first == 0)
    return pattern{"first", "the first " + amount};
  return pattern{"band", p.count() == 1 ? "one " + amount : amount + " side by side"};
}

// In the whole tensor's indices, as NumPy would select it.
std::string selection_text(const record& r, std::span<const progression> region) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < region.size(); ++i) {
    const axis& a = r.axes[i];
    const progression& p = region[i];
    const auto index = [&](u64 held) { return a.start + (static_cast<i64>(held) * a.step); };
    const i64 low = std::min(index(p.first), index(p.last));
    const i64 high = std::max(index(p.first), index(p.last));
    const i64 step = static_cast<i64>(p.step) * std::abs(a.step);
    if (std::cmp_equal(p.count(), a.extent))
      parts.emplace_back(":");
    else if (p.count() == 1)
      parts.push_back(std::to_string(low));
    else
      parts.push_back(
          fmt::format("{}:{}{}", low, high + 1, step > 1 ? fmt::format(":{}", step) : ""));
  }
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

std::optional<pattern> describe(const record& r, std::span<const progression> region) {
  std::vector<size_t> narrowed;
  std::vector<size_t> long_axes;
  for (size_t i = 0; i < region.size(); ++i) {
    if (!region[i].is_all())
      narrowed.push_back(i);
    if (region[i].extent > 1)
      long_axes.push_back(i);
  }
  std::optional<pattern> found;
  const bool has_steps = std::ranges::any_of(region, [](auto& p) { return p.step > 1; });
  // The last rows of a slice need not be the tensor's.
  if (narrowed.size() == 1 && is_whole(r)) {
    const auto from_last = long_axes.end() - std::ranges::find(long_axes, narrowed[0]);
    found = describe(region[narrowed[0]], long_axes.size() == 1 ? "element"
                                          : from_last == 1      ? "column"
                                          : from_last == 2      ? "row"
                                                                : "plane");
  } else if (!narrowed.empty()) {
    found = has_steps ? pattern{"lattice", "a lattice"} : pattern{"tile", "one tile"};
  }
  if (found)
    found->words += ", " + selection_text(r, region);
  return found;
}

u64 size_of(std::span<const progression> region) {
  u64 size = 1;
  for (const progression& p : region)
    size *= p.count();
  return size;
}

// With the whole of each axis that it nearly spans.
std::vector<progression> widened(std::vector<progression> region) {
  for (progression& p : region)
    if (p.step == 1 && p.count() * 8 >= p.extent * 7)
      p = {p.extent, 0, p.extent - 1, 1};
  return region;
}

std::optional<pattern> fit_region(const record& r, std::span<const u64> wrong) {
  const u64 total = r.kept_count();
  if (wrong.size() == 1 && total > 1)
    return pattern{"element",
                   fmt::format("one element, [{}]", fmt::join(r.index_of(wrong[0]), ", "))};
  progression flat{total};
  std::vector<progression> region;
  region.reserve(r.axes.size());
  for (const axis& a : r.axes)
    region.push_back({static_cast<u64>(a.count)});
  for (u64 rest : wrong) {
    flat.add(rest);
    for (size_t i = region.size(); i-- > 0; rest /= region[i].extent)
      region[i].add(rest % region[i].extent);
  }
  u64 size = size_of(region);

  // The region must be mostly wrong, and unlikely to hold them all by chance.
  const auto is_fit = [&](u64 elements) {
    const auto count = static_cast<double>(wrong.size());
    const auto all = static_cast<double>(total);
    return count >= least_density * static_cast<double>(elements) &&
           count * std::log2(all / static_cast<double>(elements)) >= std::log2(all) + 4;
  };
  std::optional<pattern> found;
  if (flat.count() < size && is_whole(r) && is_fit(flat.count())) {
    size = flat.count();
    found = describe(flat, "element");
    if (found)
      found->words +=
          fmt::format(" in row-major order, from [{}]", fmt::join(r.index_of(flat.first), ", "));
  } else if (is_fit(size)) {
    // Where some wrong elements are right by chance, so may those at the ends be.
    if (const std::vector wider = widened(region); wrong.size() < size && is_fit(size_of(wider))) {
      region = wider;
      size = size_of(wider);
    }
    found = describe(r, region);
  }
  if (found && wrong.size() < size)
    found->words += fmt::format(" ({} of its {} elements)", wrong.size(), size);
  return found;
}

std::optional<pattern> claim(const comparer& values, std::span<const u64> wrong,
                             std::string_view what) {
  std::optional<pattern> found = wrong.empty() ? std::nullopt : fit_region(values.a, wrong);
  if (!found)
    return found;
  found->words = fmt::format("{} only in {}", what, found->words);
  for (const auto& [side, r] : {std::pair('A', &values.a), std::pair('B', &values.b)})
    if (has_heat(*r) && std::ranges::all_of(wrong, [r](u64 at) {
          return r->is_present(at) && heat_of(*r, at) == 0;
        }))
      found->words += fmt::format("; {} is zero there", side);
  return found;
}

} // namespace

std::vector<pattern> find_relations(const comparer& values, double noise) {
  if (!values.is_plain())
    return {};
  return relation_finder(values, noise).run();
}

std::optional<pattern> find_region(const comparer& values, const verdict& v, double noise) {
  if (noise == 0 || !v.profile.octave) {
    if (v.differing > max_located)
      return std::nullopt;
    return claim(values, *differing_positions(values, max_located), "they differ");
  }
  // The lowest bar that leaves the noise out takes in the most of the region.
  const double typical = std::exp2(*v.profile.octave / 2.0);
  std::optional<std::vector<u64>> wrong;
  for (const double bar : {noise / 4, noise / 2, noise, 2 * noise}) {
    const comparer standing_out(values.a, values.b, {bar * typical, bar, 0});
    if (wrong)
      std::erase_if(*wrong, [&](u64 at) { return !standing_out.at(at, false).differs; });
    else
      wrong = differing_positions(standing_out, max_located);
    // Under a higher bar, the one element would merely be the last to go.
    if (wrong && wrong->size() == 1 && values.at(wrong->front(), false).error < 8 * bar * typical)
      return std::nullopt;
    if (auto found = wrong ? claim(values, *wrong, "the large errors are") : std::nullopt)
      return found;
  }
  return std::nullopt;
}

} // namespace debug_print::tools

#include "trace/compare/measure.h"

#include "trace/compare/tally.h"
#include "trace/read/elements.h"
#include "trace/read/workers.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <ranges>

namespace debug_print::tools {
namespace {

constexpr u64 max_columns = 65536;
constexpr u64 band_rows = 32;
constexpr u64 stretches_in_a_part = 8192;

// How a tensor is cut into stretches, and into parts that threads can take. Short rows are taken
// several at a time, and long ones in equal pieces.
struct cutting {
  cutting(const comparer& values, bool needs_profile) : total(values.a.kept_count()) {
    const std::vector<i64> in_a = squeezed(held_shape(values.a));
    const std::vector<i64> in_b = squeezed(held_shape(values.b));
    const std::vector<i64>& shape = in_a.size() >= in_b.size() ? in_a : in_b;
    row_length = static_cast<u64>(shape.empty() ? 1 : shape.back());
    width = values.is_plain() ? row_length * std::max<u64>(stretch_length / row_length, 1)
                              : stretch_length;
    piece = divide_up(width, divide_up(width, stretch_length));
    pieces = divide_up(width, piece);
    has_columns = needs_profile && width <= max_columns && total / width >= band_rows / 2;
    const u64 unit = has_columns ? band_rows * pieces : 1;
    part_stretches = divide_up(stretches_in_a_part, unit) * unit;
    parts = std::max<u64>(total / width * pieces / part_stretches, 1);
  }

  // The position of a part's first element. The last part takes what is left over.
  u64 start_of(u64 part) const {
    const u64 stretch = part * part_stretches;
    return part == parts ? total : (stretch / pieces * width) + (stretch % pieces * piece);
  }

  u64 total;
  u64 row_length;
  u64 width; // of the rows that are taken together
  u64 piece;
  u64 pieces; // in such a row
  bool has_columns;
  u64 part_stretches;
  u64 parts;
};

// For complex numbers, structs, pointers and tensors with gaps.
class part_walk {
public:
  explicit part_walk(tally& into) : t_(into) {}

  void run() {
    for (u64 position = t_.first; position < t_.end && t_.reach(position + 1); ++position)
      if (add(position))
        t_.count_differing(position);
    flush();
  }

private:
  bool add(u64 position) {
    const comparer& values = t_.values;
    if (!values.a.is_present(position) || !values.b.is_present(position)) {
      const gap g = values.at(position, false);
      t_.consider_worst(position, g);
      t_.found.stark += g.differs ? 1 : 0;
      return g.differs;
    }
    bool differs = false;
    bool is_nan = false;
    for (size_t part = 0; part < values.parts(); ++part) {
      const number_pair n = values.numbers(position, part);
      t_.found.a_is_nonfinite = t_.found.a_is_nonfinite || !std::isfinite(n.a);
      is_nan = (is_nan || part == 0) && std::isnan(n.a) && std::isnan(n.b);
      if (t_.is_set_aside(n) || !coarser(n.a_type, n.b_type).is_float()) {
        differs = t_.add_special(position, n) || differs;
        if (values.a.type == dtype::composite || values.a.type == dtype::ptr || t_.is_set_aside(n))
          continue;
      }
      const gap g = values.between(n, false);
      t_.consider_worst(position, g);
      differs = differs || g.differs;
      a_[held_] = n.a;
      b_[held_] = n.b;
      if (++held_ == stretch_length)
        flush();
    }
    t_.found.both_nan += is_nan ? 1 : 0;
    return differs;
  }

  void flush() {
    t_.add_norms(sum_run(std::span(a_).first(held_), b_.data(), 0), held_);
    held_ = 0;
  }

  tally& t_;
  std::array<long double, stretch_length> a_;
  std::array<long double, stretch_length> b_;
  size_t held_ = 0;
};

// For real numbers, a stretch at a time. Whatever `Real` would get wrong is left to `long double`.
template <class Real> class lane_walk {
public:
  explicit lane_walk(tally& into)
      : t_(into), values_(into.values), a_type_(facts_of(values_.a.type)),
        b_type_(facts_of(values_.b.type)),
        least_mask_(std::min(mask_floor(a_type_), mask_floor(b_type_))) {}

  void run(const cutting& cut) {
    if (cut.has_columns)
      column_errors_ = column_sizes_ = std::vector<Real>(cut.width);
    const u64 full_rows = cut.total / cut.width;
    u64 row = t_.first / cut.width;
    u64 column = t_.first % cut.width;
    for (u64 position = t_.first, band = 0; position < t_.end;) {
      const u64 count = std::min({cut.piece, cut.width - column, t_.end - position});
      if (!t_.reach(position + count))
        return;
      if (!add(position, count, column))
        add_exactly(position, count);
      position += count;
      column += count;
      if (column != cut.width && position != cut.total)
        continue;
      // The last band takes the rows that are left over.
      if ((++band == band_rows && row + band_rows < full_rows) || position == cut.total)
        end_band(std::exchange(band, 0));
      column = 0;
      ++row;
    }
    settle_worst();
  }

  // Returns false, having done nothing, if `Real` lacks the range.
  bool add(u64 first, size_t count, u64 column) {
    const std::span a = std::span(a_).first(count);
    const std::span b = std::span(b_).first(count);
    decode(values_.a, first, a);
    decode(values_.b, first, b);
    run_sums<Real> s = sum(count);
    size_t specials = 0;
    if (!(s.aa + s.bb < least_mask_ * least_mask_)) {
      specials = set_aside(count);
      s = specials == 0 ? s : sum(count);
    }
    if (!is_in_range(s, a, b))
      return false;
    for (const special& e : std::span(specials_).first(specials))
      add_special(first + e.offset, e);

    t_.add_norms(s, count);
    if constexpr (!is_exact) {
      if (!column_errors_.empty())
        add_squares(a, b_.data(), &column_errors_[column], &column_sizes_[column]);
    }
    if (s.max_error > worst_.value)
      worst_ = {s.max_error, first, count};
    if (s.past_relative != 0)
      raise_worst_relative(first, count);
    if (s.unequal != 0)
      count_differing(first, count, s);
    if (is_exact)
      settle_worst();
    return true;
  }

private:
  static constexpr bool is_exact = std::is_same_v<Real, long double>;

  struct special {
    size_t offset;
    Real a;
    Real b;
  };
  struct best_stretch {
    Real value = 0;
    u64 first = 0;
    u64 count = 0;
  };

  [[gnu::noinline]] void add_exactly(u64 first, size_t count) {
    lane_walk<long double>(t_).add(first, count, 0);
  }

  run_sums<Real> sum(size_t count) const {
    // With room for rounding, so that a constant factor does not pass it in every stretch.
    constexpr Real margin = 1 + std::numeric_limits<Real>::epsilon();
    return sum_run(std::span(a_).first(count), b_.data(), worst_relative_.value * margin);
  }

  void raise_worst_relative(u64 first, size_t count) {
    for (size_t i = 0; i < count; ++i)
      if (const Real relative = std::abs((a_[i] - b_[i]) / b_[i]); relative > worst_relative_.value)
        worst_relative_ = {relative, first, count};
  }

  number_pair numbers(Real a, Real b) const { return {a, b, a_type_, b_type_}; }

  // Moves them to specials_, and leaves zeros.
  size_t set_aside(size_t count) {
    size_t found = 0;
    for (size_t i = 0; i < count; ++i)
      if (!(std::abs(a_[i]) < least_mask_ && std::abs(b_[i]) < least_mask_) &&
          ((a_[i] == b_[i] && std::isinf(a_[i])) || t_.is_set_aside(numbers(a_[i], b_[i]))))
        specials_[found++] = {i, std::exchange(a_[i], 0), std::exchange(b_[i], 0)};
    return found;
  }

  void add_special(u64 position, const special& e) {
    t_.found.a_is_nonfinite = t_.found.a_is_nonfinite || !std::isfinite(e.a);
    if (std::isnan(e.a) && std::isnan(e.b))
      ++t_.found.both_nan;
    else if (e.a != e.b && t_.add_special(position, numbers(e.a, e.b)))
      t_.count_differing(position);
  }

  bool is_in_range(const run_sums<Real>& s, std::span<const Real> a,
                   std::span<const Real> b) const {
    if constexpr (is_exact) {
      return true;
    } else {
      using limits = std::numeric_limits<Real>;
      constexpr Real least = limits::min() / limits::epsilon();
      // Room for the sums of columns; for integers, all must be exact.
      const bool has_long_integers = (!a_type_.is_float() && a_type_.bits == 64) ||
                                     (!b_type_.is_float() && b_type_.bits == 64);
      const Real most = has_long_integers ? static_cast<Real>(0x1p104) : limits::max() / 1024;
      return s.aa + s.bb < most && (s.aa > least || largest_magnitude(a) == 0) &&
             (s.bb > least || largest_magnitude(b) == 0) && (s.dd > least || s.max_error == 0);
    }
  }

  void count_differing(u64 first, size_t count, const run_sums<Real>& s) {
    const tolerance& allowed = values_.allowed;
    const std::span a = std::span(a_).first(count);
    bool counts_ulps = allowed.ulp != 0;
    if constexpr (std::is_same_v<Real, float>) {
      const dtype_facts unit = coarser(a_type_, b_type_);
      if (counts_ulps && unit.is_float() && unit.kind != encoding::power_of_two) {
        erase_near(a, b_.data(), unit, allowed.ulp);
        counts_ulps = false;
      }
    }
    const beyond_counts beyond = allowed.atol + allowed.rtol + allowed.ulp == 0
                                     ? beyond_counts{s.unequal, s.unequal}
                                     : count_beyond(a, b_.data(), allowed.atol, allowed.rtol);
    if (beyond.maybe == 0 || (!counts_ulps && beyond.surely == beyond.maybe &&
                              !t_.needs_positions() && first >= t_.found.first)) {
      t_.found.differing += beyond.surely;
      return;
    }
    for (size_t i = 0; i < count; ++i)
      if (a_[i] != b_[i] && values_.between(numbers(a_[i], b_[i]), false).differs)
        t_.count_differing(first + i);
  }

  void settle_worst() {
    for (const best_stretch& s : {worst_, worst_relative_}) {
      for (u64 position = s.first; position < s.first + s.count; ++position)
        t_.consider_worst(position, values_.at(position, false));
      if (worst_.first == worst_relative_.first && worst_.count != 0)
        return;
    }
  }

  void end_band(u64 rows) {
    const Real share = 1 / static_cast<Real>(2 * rows);
    std::array<int, stretch_length> octaves;
    std::array<float, stretch_length> errors;
    for (size_t first = 0; first < column_errors_.size(); first += stretch_length) {
      const size_t count = std::min<size_t>(stretch_length, column_errors_.size() - first);
      for (size_t i = 0; i < count; ++i) {
        const Real size = std::exchange(column_sizes_[first + i], 0);
        const int octave = octave_of(size * share);
        octaves[i] = octave < std::numeric_limits<Real>::min_exponent - 1 ? no_octave : octave;
        errors[i] = static_cast<float>(2 * std::exchange(column_errors_[first + i], 0) / size);
      }
      t_.columns.add_for_worst(std::span(octaves).first(count), errors.data());
    }
  }

  tally& t_;
  const comparer& values_;
  dtype_facts a_type_;
  dtype_facts b_type_;
  double least_mask_;
  std::array<Real, stretch_length> a_;
  std::array<Real, stretch_length> b_;
  std::array<special, stretch_length> specials_;
  std::vector<Real> column_errors_;
  std::vector<Real> column_sizes_;
  best_stretch worst_;
  best_stretch worst_relative_;
};

// The parts are merged in order, so that sums are rounded alike in every run.
tally walk(const cutting& cut, const walk_request& request) {
  std::deque<tally> parts;
  for (u64 part = 0; part < cut.parts; ++part)
    parts.emplace_back(request, cut.start_of(part), cut.start_of(part + 1));
  const comparer& values = request.values;
  const bool is_plain = values.is_plain();
  in_parallel(cut.parts, [&](size_t part) {
    if (!is_plain)
      part_walk(parts[part]).run();
    else if (fits_float(values.a.type) && fits_float(values.b.type))
      lane_walk<float>(parts[part]).run(cut);
    else
      lane_walk<double>(parts[part]).run(cut);
  });
  for (const tally& part : parts | std::views::drop(1))
    parts.front().merge(part);
  return std::move(parts.front());
}

bool is_empty(const record& r) { return !r.has_elements || r.kept_count() == 0; }

} // namespace

verdict measure(const comparer& values, bool needs_profile, const reading_hook& hook) {
  if (is_empty(values.a))
    return {};
  const cutting cut(values, needs_profile);
  const walk_request request{values, cut.total, needs_profile, hook, std::nullopt};
  return walk(cut, request).finish(cut.total / cut.row_length);
}

std::optional<std::vector<u64>> differing_positions(const comparer& values, u64 most) {
  if (is_empty(values.a))
    return std::vector<u64>();
  const cutting cut(values, false);
  const walk_request request{values, cut.total, false, {}, most};
  tally all = walk(cut, request);
  if (request.is_over_limit() || all.positions.size() > most)
    return std::nullopt;
  // A stretch's NaNs are counted ahead of its other elements.
  std::ranges::sort(all.positions);
  return std::move(all.positions);
}

} // namespace debug_print::tools

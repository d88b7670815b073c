#include "trace/compare/measure.h"

#include "trace/read/elements.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace debug_print::tools {
namespace {

constexpr u64 max_columns = 65536;
constexpr u64 band_rows = 32;
constexpr u64 elements_read_ahead = 8192;

// From here up, a value is taken for a mask: people fill with the type's lowest value, or with -inf.
double mask_floor(dtype_facts type) {
  if (!type.is_float() || type.bits < 16)
    return std::numeric_limits<double>::infinity();
  return std::ldexp(1.98, (1 << (type.exponent_bits - 1)) - 1);
}

// Exact, for any element type. It counts what differs, and sums the norms.
class tally {
public:
  tally(const comparer& compared, bool needs_profile, const measure_hooks& hooks)
      : values(compared), has_profile(needs_profile), hooks_(hooks) {}

  void count_differing(u64 position) {
    ++found.differing;
    found.first = std::min(found.first, position);
    if (hooks_.on_differing && !is_stopped)
      is_stopped = !hooks_.on_differing(position);
  }

  bool needs_positions() const { return found.first == no_index || hooks_.on_differing; }

  void consider_worst(u64 position, const gap& g) {
    if (g.error > found.max_error ||
        (g.error != 0 && g.error == found.max_error && position < found.worst)) {
      found.max_error = g.error;
      found.worst = position;
    }
    found.max_relative = std::max(found.max_relative, static_cast<double>(g.relative));
  }

  bool is_set_aside(const number_pair& n) const {
    return !std::isfinite(n.a) || !std::isfinite(n.b) || is_mask(n);
  }

  // For a number that is set aside. Returns whether it differs.
  bool add_special(u64 position, const number_pair& n) {
    const gap g = values.between(n, false);
    consider_worst(position, g);
    found.stark += g.differs && !is_mask(n) ? 1 : 0;
    return g.differs;
  }

  template <class Real> void add_norms(const run_sums<Real>& s, size_t count) {
    aa_ += s.aa;
    bb_ += s.bb;
    ab_ += s.ab;
    dd_ += s.dd;
    const Real size = (s.aa + s.bb) / 2;
    if (!has_profile || size == 0)
      return;
    const auto n = static_cast<Real>(count);
    rows.add(std::ilogb(size / n), static_cast<float>(s.dd / size),
             static_cast<float>((s.aa - s.bb) / (2 * size)),
             static_cast<float>(s.d / n / std::sqrt(size / n)));
  }

  // Whether the walk goes on.
  bool reach(u64 position) {
    if (position > read_until_ && hooks_.before_reading) {
      read_until_ = position + elements_read_ahead;
      hooks_.before_reading(static_cast<double>(read_until_) / static_cast<double>(found.elements));
    }
    return !is_stopped;
  }

  verdict finish(u64 row_count) {
    if (dd_ != 0) {
      found.relative_l2 = static_cast<double>(std::sqrt(dd_ / bb_));
      const long double cosine = ab_ / (std::sqrt(aa_) * std::sqrt(bb_));
      found.cosine = std::clamp(static_cast<double>(cosine), -1.0, 1.0);
    }
    if (has_profile)
      found.profile = profile_of(rows, columns, row_count);
    return found;
  }

  const comparer& values;
  const bool has_profile;
  verdict found;
  stretch_tally rows;
  stretch_tally columns;
  bool is_stopped = false;

private:
  static bool is_mask(const number_pair& n) {
    return std::abs(n.a) > 6e4 && (n.a > 0) == (n.b > 0) && std::abs(n.a) >= mask_floor(n.a_type) &&
           std::abs(n.b) >= mask_floor(n.b_type);
  }

  const measure_hooks& hooks_;
  long double aa_ = 0;
  long double bb_ = 0;
  long double ab_ = 0;
  long double dd_ = 0;
  u64 read_until_ = 0;
};

// For complex numbers, structs, pointers and tensors with gaps.
class part_walk {
public:
  explicit part_walk(tally& into) : t_(into) {}

  void run() {
    for (u64 position = 0; position < t_.found.elements && t_.reach(position + 1); ++position)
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
    t_.add_norms(sum_run(std::span(a_).first(held_), b_.data(), 0, 0), held_);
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

  // Short rows are taken several at a time, and long ones in equal pieces.
  void run(u64 row_length) {
    const u64 total = t_.found.elements;
    const u64 width = row_length * std::max<u64>(stretch_length / row_length, 1);
    const u64 piece = divide_up(width, divide_up(width, stretch_length));
    const u64 full_rows = total / width;
    if (t_.has_profile && width <= max_columns && full_rows >= band_rows / 2)
      column_errors_ = column_sizes_ = std::vector<Real>(width);
    for (u64 row = 0, band = 0; row * width < total; ++row) {
      const u64 start = row * width;
      const u64 size = std::min(width, total - start);
      for (u64 column = 0; column < size; column += piece) {
        const u64 count = std::min(piece, size - column);
        if (!t_.reach(start + column + count))
          return;
        if (!add(start + column, count, column))
          add_exactly(start + column, count);
      }
      // The last band takes the rows that are left over.
      if (++band == band_rows && row + band_rows < full_rows)
        end_band(std::exchange(band, 0));
      else if (start + size == total)
        end_band(band);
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
    if (s.max_relative > worst_relative_.value)
      worst_relative_ = {s.max_relative, first, count};
    if (s.maybe_beyond != 0)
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
    return sum_run(std::span(a_).first(count), b_.data(), values_.allowed.atol,
                   values_.allowed.rtol);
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

  void count_differing(u64 first, size_t count, run_sums<Real> s) {
    bool counts_ulps = values_.allowed.ulp != 0;
    if constexpr (std::is_same_v<Real, float>) {
      const dtype_facts unit = coarser(a_type_, b_type_);
      if (counts_ulps && unit.is_float() && unit.kind != encoding::power_of_two) {
        erase_near(std::span(a_).first(count), b_.data(), unit, values_.allowed.ulp);
        s = sum(count);
        counts_ulps = false;
      }
    }
    if (!counts_ulps && s.surely_beyond == s.maybe_beyond &&
        (s.surely_beyond == 0 || !(t_.needs_positions() || first < t_.found.first))) {
      t_.found.differing += s.surely_beyond;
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
    for (size_t i = 0; i < column_errors_.size(); ++i) {
      const Real size = std::exchange(column_sizes_[i], 0);
      const Real error = std::exchange(column_errors_[i], 0);
      const int octave = static_cast<int>(bit_copy<u64>(double(size * share)) >> 52) - 1023;
      if (size * share >= std::numeric_limits<Real>::min())
        t_.columns.add(octave, static_cast<float>(2 * error / size), 0, 0);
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

} // namespace

verdict measure(const comparer& values, bool needs_profile, const measure_hooks& hooks) {
  tally t(values, needs_profile, hooks);
  t.found.elements = values.a.has_elements ? values.a.kept_count() : 0;
  if (t.found.elements == 0)
    return t.found;
  const std::vector<i64> in_a = squeezed(held_shape(values.a));
  const std::vector<i64> in_b = squeezed(held_shape(values.b));
  const std::vector<i64>& shape = in_a.size() >= in_b.size() ? in_a : in_b;
  const auto row_length = static_cast<u64>(shape.empty() ? 1 : shape.back());
  if (!values.is_plain())
    part_walk(t).run();
  else if (fits_float(values.a.type) && fits_float(values.b.type))
    lane_walk<float>(t).run(row_length);
  else
    lane_walk<double>(t).run(row_length);
  return t.finish(t.found.elements / row_length);
}

} // namespace debug_print::tools

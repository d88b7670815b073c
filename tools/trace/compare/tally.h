// What a walk through a part of a pair has found so far.
#ifndef DEBUG_PRINT_TOOLS_TRACE_COMPARE_TALLY_H
#define DEBUG_PRINT_TOOLS_TRACE_COMPARE_TALLY_H

#include "trace/compare/measure.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

namespace debug_print::tools {

// As std::ilogb for a normal number, but inline. It is below any of theirs for a smaller one.
template <class Real> int octave_of(Real size) {
  if constexpr (std::is_same_v<Real, float>)
    return static_cast<int>(bit_copy<u32>(size) >> 23) - 127;
  else if constexpr (std::is_same_v<Real, double>)
    return static_cast<int>(bit_copy<u64>(size) >> 52) - 1023;
  else
    return std::ilogb(size);
}

// What the parts of one walk share.
struct walk_request {
  const comparer& values;
  u64 total;
  bool needs_profile;
  reading_hook before_reading;
  std::optional<u64> most_positions; // set if those that differ are wanted
  mutable std::atomic<u64> positions = 0;

  bool is_over_limit() const { return most_positions && positions > *most_positions; }
};

// From here up, a value is taken for a mask: people fill with the type's lowest value, or with -inf.
inline double mask_floor(dtype_facts type) {
  if (!type.is_float() || type.bits < 16)
    return std::numeric_limits<double>::infinity();
  return std::ldexp(1.98, (1 << (type.exponent_bits - 1)) - 1);
}

// Exact, for any element type. It counts what differs, and sums the norms.
class tally {
public:
  tally(const walk_request& request, u64 first_position, u64 end_position)
      : values(request.values), first(first_position), end(end_position), request_(request),
        read_until_(first) {}

  void count_differing(u64 position) {
    ++found.differing;
    found.first = std::min(found.first, position);
    if (request_.most_positions)
      positions.push_back(position);
  }

  bool needs_positions() const { return found.first == no_index || request_.most_positions; }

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
    if (!request_.needs_profile || size == 0)
      return;
    const auto n = static_cast<Real>(count);
    rows.add(octave_of(size / n), static_cast<float>(s.dd / size),
             static_cast<float>((s.aa - s.bb) / (2 * size)),
             static_cast<float>(s.d / n / std::sqrt(size / n)));
  }

  // Ahead of reading up to this position. Returns whether the walk goes on.
  bool reach(u64 position) {
    if (position <= read_until_)
      return true;
    const u64 from = std::exchange(read_until_, std::min(position + read_ahead, end));
    const auto total = static_cast<double>(request_.total);
    if (request_.before_reading)
      request_.before_reading(static_cast<double>(from) / total,
                              static_cast<double>(read_until_) / total);
    if (positions.size() != shared_positions_)
      request_.positions += positions.size() - std::exchange(shared_positions_, positions.size());
    return !request_.is_over_limit();
  }

  void merge(const tally& later) {
    const verdict& more = later.found;
    found.differing += more.differing;
    found.first = std::min(found.first, more.first);
    found.both_nan += more.both_nan;
    found.stark += more.stark;
    found.a_is_nonfinite = found.a_is_nonfinite || more.a_is_nonfinite;
    consider_worst(more.worst, {false, more.max_error, more.max_relative});
    aa_ += later.aa_;
    bb_ += later.bb_;
    ab_ += later.ab_;
    dd_ += later.dd_;
    rows.merge(later.rows);
    columns.merge(later.columns);
    positions.insert(positions.end(), later.positions.begin(), later.positions.end());
  }

  verdict finish(u64 row_count) {
    found.elements = request_.total;
    if (dd_ != 0) {
      found.relative_l2 = static_cast<double>(std::sqrt(dd_ / bb_));
      const long double cosine = ab_ / (std::sqrt(aa_) * std::sqrt(bb_));
      found.cosine = std::clamp(static_cast<double>(cosine), -1.0, 1.0);
    }
    if (request_.needs_profile)
      found.profile = profile_of(rows, columns, row_count);
    return found;
  }

  const comparer& values;
  const u64 first;
  const u64 end;
  verdict found;
  stretch_tally rows;
  stretch_tally columns;
  std::vector<u64> positions;

private:
  // A positive infinity is an overflow.
  static bool is_mask(const number_pair& n) {
    return std::abs(n.a) > 6e4 && (n.a > 0) == (n.b > 0) && (n.a < 0 || std::isfinite(n.a - n.b)) &&
           std::abs(n.a) >= mask_floor(n.a_type) && std::abs(n.b) >= mask_floor(n.b_type);
  }

  const walk_request& request_;
  long double aa_ = 0;
  long double bb_ = 0;
  long double ab_ = 0;
  long double dd_ = 0;
  u64 read_until_;
  u64 shared_positions_ = 0; // those that the request has counted
};

} // namespace debug_print::tools

#endif

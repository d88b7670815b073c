// This file is compiled with leave to reorder sums.
#include "trace/compare/lanes.h"

#include "trace/read/elements.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#ifdef __x86_64__
#define DEBUG_PRINT_WIDE_LANES __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define DEBUG_PRINT_WIDE_LANES
#endif

namespace debug_print::tools {
namespace {

// Magnitudes are ordered as their bits are, and a maximum of integers vectorizes.
template <class Real> [[gnu::always_inline]] inline auto rank_of(Real magnitude) {
  if constexpr (std::is_same_v<Real, long double>)
    return magnitude;
  else
    return std::bit_cast<std::conditional_t<sizeof(Real) == 4, int, i64>>(magnitude);
}

template <class Real, class Rank> [[gnu::always_inline]] inline Real from_rank(Rank rank) {
  if constexpr (std::is_same_v<Real, Rank>)
    return rank;
  else
    return std::bit_cast<Real>(rank);
}

template <class Stored, class Real>
[[gnu::always_inline]] inline void convert(const u8* from, std::span<Real> out) {
  for (size_t i = 0; i < out.size(); ++i)
    out[i] = static_cast<Real>(bit_copy<Stored>(from[i * sizeof(Stored)]));
}

const std::array<float, 256>& values_of_bytes(dtype type) {
  static const auto tables = [] {
    std::array<std::array<float, 256>, all_dtypes.size()> all{};
    for (size_t i = 0; i < all.size(); ++i)
      for (u64 bits = 0; bits < 256 && facts_of(static_cast<dtype>(i)).bytes() == 1; ++bits)
        all[i][bits] = static_cast<float>(to_double(facts_of(static_cast<dtype>(i)), bits));
    return all;
  }();
  return tables[static_cast<size_t>(type)];
}

[[gnu::always_inline]] inline float from_half(u32 bits) {
  const u32 magnitude = bits & 0x7fff;
  const float subnormal = static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F;
  const u32 normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 224U << 23 : 112U << 23);
  return std::bit_cast<float>((magnitude < 0x400 ? std::bit_cast<u32>(subnormal) : normal) |
                              ((bits & 0x8000) << 16));
}

template <class Real>
[[gnu::always_inline]] inline void decode_as(const record& r, u64 first, std::span<Real> out) {
  const u8* from = r.elements.view.data() + (first * r.item_bytes);
  // Memory then works while the processor does.
  const u64 ahead = (first + (2 * read_ahead)) * r.item_bytes;
  const u64 end = std::min<u64>(ahead + (out.size() * r.item_bytes), r.elements.view.size());
  for (u64 at = ahead; at < end; at += 64)
    __builtin_prefetch(&r.elements.view[at], 0, 2);
  switch (r.type) {
  case dtype::bf16:
    for (size_t i = 0; i < out.size(); ++i)
      out[i] = std::bit_cast<float>(u32{bit_copy<u16>(from[2 * i])} << 16);
    return;
  case dtype::f16:
    for (size_t i = 0; i < out.size(); ++i)
      out[i] = from_half(bit_copy<u16>(from[2 * i]));
    return;
  case dtype::tf32:
    for (size_t i = 0; i < out.size(); ++i)
      out[i] = std::bit_cast<float>(bit_copy<u32>(from[4 * i]) & ~0x1fffU);
    return;
  case dtype::f32:
    return convert<float>(from, out);
  case dtype::f64:
    return convert<double>(from, out);
  case dtype::i16:
    return convert<short>(from, out);
  case dtype::u16:
    return convert<u16>(from, out);
  case dtype::i32:
    return convert<int>(from, out);
  case dtype::u32:
    return convert<u32>(from, out);
  case dtype::i64:
    return convert<i64>(from, out);
  case dtype::u64:
    return convert<u64>(from, out);
  default:
    const std::array<float, 256>& values = values_of_bytes(r.type);
    for (size_t i = 0; i < out.size(); ++i)
      out[i] = values[from[i]];
  }
}

template <class Real>
[[gnu::always_inline]] inline run_sums<Real> sum_as(std::span<const Real> a, const Real* b,
                                                    Real relative) {
  run_sums<Real> s;
  auto max_error = rank_of<Real>(0);
  for (size_t i = 0; i < a.size(); ++i) {
    const Real d = a[i] - b[i];
    s.aa += a[i] * a[i];
    s.bb += b[i] * b[i];
    s.ab += a[i] * b[i];
    s.dd += d * d;
    s.d += d;
    max_error = std::max(max_error, rank_of(std::abs(d)));
    s.unequal += d != 0 ? 1 : 0;
    s.past_relative += std::abs(d) > relative * std::abs(b[i]) ? 1 : 0;
  }
  s.max_error = from_rank<Real>(max_error);
  return s;
}

template <class Real>
[[gnu::always_inline]] inline beyond_counts count_as(std::span<const Real> a, const Real* b,
                                                     double atol, double rtol) {
  using limits = std::numeric_limits<Real>;
  const auto floor = static_cast<Real>(std::min<double>(atol, std::numeric_limits<float>::max()));
  const auto slope = static_cast<Real>(std::min<double>(rtol, std::numeric_limits<float>::max()));
  const Real above =
      atol > floor * 2 || rtol > slope * 2 ? limits::infinity() : 1 + (8 * limits::epsilon());
  constexpr Real below = 1 - (8 * limits::epsilon());
  beyond_counts counts;
  for (size_t i = 0; i < a.size(); ++i) {
    const Real error = std::abs(a[i] - b[i]);
    const Real allowed = floor + (slope * std::abs(b[i]));
    counts.surely += error > allowed * above ? 1 : 0;
    counts.maybe += error > allowed * below ? 1 : 0;
  }
  return counts;
}

template <class Real>
[[gnu::always_inline]] inline void add_squares_as(std::span<const Real> a, const Real* b,
                                                  Real* __restrict errors, Real* __restrict sizes) {
  for (size_t i = 0; i < a.size(); ++i) {
    errors[i] += (a[i] - b[i]) * (a[i] - b[i]);
    sizes[i] += (a[i] * a[i]) + (b[i] * b[i]);
  }
}

template <class Real> [[gnu::always_inline]] inline Real largest_as(std::span<const Real> values) {
  auto largest = rank_of<Real>(0);
  for (const Real value : values)
    largest = std::max(largest, rank_of(std::abs(value)));
  return from_rank<Real>(largest);
}

} // namespace

bool fits_float(dtype type) {
  const dtype_facts facts = facts_of(type);
  return facts.is_real() && facts.bits <= (facts.is_float() ? 32 : 16);
}

DEBUG_PRINT_WIDE_LANES void decode(const record& r, u64 first, std::span<float> out) {
  decode_as(r, first, out);
}

DEBUG_PRINT_WIDE_LANES void decode(const record& r, u64 first, std::span<double> out) {
  decode_as(r, first, out);
}

void decode(const record& r, u64 first, std::span<long double> out) { decode_as(r, first, out); }

DEBUG_PRINT_WIDE_LANES run_sums<float> sum_run(std::span<const float> a, const float* b,
                                               float relative) {
  return sum_as(a, b, relative);
}

DEBUG_PRINT_WIDE_LANES run_sums<double> sum_run(std::span<const double> a, const double* b,
                                                double relative) {
  return sum_as(a, b, relative);
}

run_sums<long double> sum_run(std::span<const long double> a, const long double* b,
                              long double relative) {
  return sum_as(a, b, relative);
}

DEBUG_PRINT_WIDE_LANES beyond_counts count_beyond(std::span<const float> a, const float* b,
                                                  double atol, double rtol) {
  return count_as(a, b, atol, rtol);
}

DEBUG_PRINT_WIDE_LANES beyond_counts count_beyond(std::span<const double> a, const double* b,
                                                  double atol, double rtol) {
  return count_as(a, b, atol, rtol);
}

beyond_counts count_beyond(std::span<const long double> a, const long double* b, double atol,
                           double rtol) {
  return count_as(a, b, atol, rtol);
}

DEBUG_PRINT_WIDE_LANES void add_squares(std::span<const float> a, const float* b, float* errors,
                                        float* sizes) {
  add_squares_as(a, b, errors, sizes);
}

DEBUG_PRINT_WIDE_LANES void add_squares(std::span<const double> a, const double* b, double* errors,
                                        double* sizes) {
  add_squares_as(a, b, errors, sizes);
}

DEBUG_PRINT_WIDE_LANES void erase_near(std::span<float> a, const float* b, dtype_facts unit,
                                       double ulps) {
  // Above the least normal value, a float's bits count steps. Below it, they are evenly spaced.
  const auto least_normal = static_cast<float>(std::ldexp(1.0, least_exponent(unit)));
  const double small_steps = std::ldexp(1.0, unit.mantissa_bits - least_exponent(unit));
  const double steps_per_bit = std::ldexp(1.0, unit.mantissa_bits - 23);
  const auto steps = [=](float x) {
    const int bits = std::max(rank_of(std::abs(x)) - rank_of(least_normal), 0);
    const double small = static_cast<double>(std::min(std::abs(x), least_normal)) * small_steps;
    return std::copysign(small + (bits * steps_per_bit), static_cast<double>(x));
  };
  for (size_t i = 0; i < a.size(); ++i)
    a[i] = std::abs(steps(a[i]) - steps(b[i])) <= ulps ? b[i] : a[i];
}

DEBUG_PRINT_WIDE_LANES void weigh(std::span<const float> a, const float* b, double atol,
                                  double rtol, int* weights) {
  constexpr float largest = std::numeric_limits<float>::max();
  const auto floor = static_cast<float>(std::min<double>(atol, largest));
  const auto slope = static_cast<float>(std::min<double>(rtol, largest));
  for (size_t i = 0; i < a.size(); ++i) {
    const float error = std::abs(a[i] - b[i]);
    const float allowed = std::min(floor + (slope * std::abs(b[i])), largest);
    const bool agrees = a[i] == b[i] || error <= allowed || (std::isnan(a[i]) && std::isnan(b[i]));
    weights[i] =
        agrees ? rank_of(std::abs(a[i])) + std::numeric_limits<int>::min() : rank_of(error);
  }
}

DEBUG_PRINT_WIDE_LANES size_t greatest_of_runs(std::span<const int> values, size_t first_length,
                                               size_t length, int* out) {
  size_t runs = 0;
  for (size_t size = first_length; !values.empty(); size = length) {
    size = std::min(size, values.size());
    int most = std::numeric_limits<int>::min();
    for (const int value : values.first(size))
      most = std::max(most, value);
    out[runs++] = most;
    values = values.subspan(size);
  }
  return runs;
}

DEBUG_PRINT_WIDE_LANES float largest_magnitude(std::span<const float> values) {
  return largest_as(values);
}

DEBUG_PRINT_WIDE_LANES double largest_magnitude(std::span<const double> values) {
  return largest_as(values);
}

DEBUG_PRINT_WIDE_LANES summary summarize(std::span<const float> values) {
  const auto ordered = [](int bits) { return bits < 0 ? bits ^ 0x7fffffff : bits; };
  int least = std::numeric_limits<int>::max();
  int most = std::numeric_limits<int>::min();
  summary all;
  for (const float value : values) {
    least = std::min(least, ordered(std::bit_cast<int>(value)));
    most = std::max(most, ordered(std::bit_cast<int>(value)));
    all.sum += value;
  }
  all.finite = values.size();
  all.min_order = order_of(facts_of(dtype::f32), 0, std::bit_cast<float>(ordered(least)));
  all.max_order = order_of(facts_of(dtype::f32), 0, std::bit_cast<float>(ordered(most)));
  return all;
}

} // namespace debug_print::tools

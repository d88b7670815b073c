// Statistics over a tensor's elements, in a form that can be computed in parts and merged.
#ifndef DEBUG_PRINT_DETAIL_ABI_SUMMARY_H
#define DEBUG_PRINT_DETAIL_ABI_SUMMARY_H

#include "dtype.h"

namespace debug_print::detail {

constexpr u64 no_index = ~u64{0};

// The sum is kept scaled for f64, whose values could overflow it.
DEBUG_PRINT_FN constexpr double sum_scale(dtype_facts type) {
  return type.exponent_bits == 11 ? 0x1p-48 : 1.0;
}

// Orders values as unsigned integers, exactly for 64-bit integers too.
DEBUG_PRINT_FN u64 order_of(dtype_facts type, u64 bits, double value) {
  constexpr u64 top = u64{1} << 63;
  if (type.is_float()) {
    const u64 wide = bit_copy<u64>(value);
    return (wide & top) != 0 ? ~wide : wide | top;
  }
  if (type.kind == encoding::signed_integer)
    return static_cast<u64>(sign_extend(bits, type.bits)) ^ top;
  return bits & low_bits(type.bits);
}

struct alignas(16) summary {
  u64 min_order = ~u64{0}; // NaN takes no part; an infinity does
  u64 max_order = 0;
  double sum = 0; // of the finite values
  u64 finite = 0;
  u64 nans = 0;
  u64 infinities = 0;
  u64 first_nan = no_index; // row-major
  u64 first_infinity = no_index;

  DEBUG_PRINT_FN void add(dtype_facts type, u64 bits, u64 index) {
    constexpr u64 infinity = u64{0x7ff} << 52;
    const double value = to_double(type, bits);
    const u64 magnitude = bit_copy<u64>(value) & low_bits(63);
    if (magnitude > infinity) {
      ++nans;
      first_nan = smaller(first_nan, index);
      return;
    }
    if (magnitude == infinity) {
      ++infinities;
      first_infinity = smaller(first_infinity, index);
    } else {
      ++finite;
      sum += value * sum_scale(type);
    }
    const u64 order = order_of(type, bits, value);
    min_order = smaller(min_order, order);
    max_order = max_order < order ? order : max_order;
  }

  DEBUG_PRINT_FN void merge(const summary& other) {
    min_order = smaller(min_order, other.min_order);
    max_order = max_order < other.max_order ? other.max_order : max_order;
    sum += other.sum;
    finite += other.finite;
    nans += other.nans;
    infinities += other.infinities;
    first_nan = smaller(first_nan, other.first_nan);
    first_infinity = smaller(first_infinity, other.first_infinity);
  }
};

} // namespace debug_print::detail

#endif

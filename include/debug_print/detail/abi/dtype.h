// The element types, and their decoding from bits. The host and the device share this code.
#ifndef DEBUG_PRINT_DETAIL_ABI_DTYPE_H
#define DEBUG_PRINT_DETAIL_ABI_DTYPE_H

#include "config.h"

// name, encoding, significant bits, exponent bits, mantissa bits. A new type goes last, since
// programs that are already built hold the others' numbers.
#define DEBUG_PRINT_DTYPES(X)                                                                      \
  X(boolean, truth, 8, 0, 0)                                                                       \
  X(i8, signed_integer, 8, 0, 0)                                                                   \
  X(i16, signed_integer, 16, 0, 0)                                                                 \
  X(i32, signed_integer, 32, 0, 0)                                                                 \
  X(i64, signed_integer, 64, 0, 0)                                                                 \
  X(u8, unsigned_integer, 8, 0, 0)                                                                 \
  X(u16, unsigned_integer, 16, 0, 0)                                                               \
  X(u32, unsigned_integer, 32, 0, 0)                                                               \
  X(u64, unsigned_integer, 64, 0, 0)                                                               \
  X(i4, signed_integer, 4, 0, 0)                                                                   \
  X(u4, unsigned_integer, 4, 0, 0)                                                                 \
  X(i2, signed_integer, 2, 0, 0)                                                                   \
  X(u2, unsigned_integer, 2, 0, 0)                                                                 \
  X(u1, unsigned_integer, 1, 0, 0)                                                                 \
  X(f16, ieee, 16, 5, 10)                                                                          \
  X(bf16, ieee, 16, 8, 7)                                                                          \
  X(tf32, ieee, 32, 8, 10)                                                                         \
  X(f32, ieee, 32, 8, 23)                                                                          \
  X(f64, ieee, 64, 11, 52)                                                                         \
  X(e5m2, ieee, 8, 5, 2)                                                                           \
  X(e4m3, one_nan, 8, 4, 3)                                                                        \
  X(e4m3fnuz, nan_for_minus_zero, 8, 4, 3)                                                         \
  X(e5m2fnuz, nan_for_minus_zero, 8, 5, 2)                                                         \
  X(e8m0, power_of_two, 8, 8, 0)                                                                   \
  X(e2m3, finite, 6, 2, 3)                                                                         \
  X(e3m2, finite, 6, 3, 2)                                                                         \
  X(e2m1, finite, 4, 2, 1)                                                                         \
  X(c32, complex, 32, 0, 0)                                                                        \
  X(c64, complex, 64, 0, 0)                                                                        \
  X(c128, complex, 128, 0, 0)                                                                      \
  X(ptr, address, 64, 0, 0)                                                                        \
  X(composite, fields, 0, 0, 0)                                                                    \
  X(ue4m3, unsigned_one_nan, 8, 4, 3)

namespace debug_print {

enum class dtype : detail::u8 {
#define DEBUG_PRINT_ENUMERATOR(name, ...) name,
  DEBUG_PRINT_DTYPES(DEBUG_PRINT_ENUMERATOR)
#undef DEBUG_PRINT_ENUMERATOR
};

namespace detail {

enum class encoding : u8 {
  truth,
  signed_integer,
  unsigned_integer,
  address,
  complex,
  fields,
  // The floating-point encodings, which must come last:
  ieee,
  one_nan,            // no infinity; all ones is NaN
  unsigned_one_nan,   // the same, but the top bit is padding
  nan_for_minus_zero, // no infinity; the bias is one more than usual
  finite,
  power_of_two, // no sign and no zero; all ones is NaN
};

struct dtype_facts {
  encoding kind;
  int bits;
  int exponent_bits;
  int mantissa_bits;

  DEBUG_PRINT_FN constexpr bool is_float() const { return kind >= encoding::ieee; }
  DEBUG_PRINT_FN constexpr bool holds_floats() const {
    return is_float() || kind == encoding::complex;
  }
  DEBUG_PRINT_FN constexpr bool is_real() const { return is_float() || kind < encoding::address; }
  // In a record, a narrow element takes a whole byte.
  DEBUG_PRINT_FN constexpr u32 bytes() const { return static_cast<u32>(bits + 7) / 8; }
  // In packed storage; 6-bit elements take a byte each, as CUDA's do.
  DEBUG_PRINT_FN constexpr int packed_bits() const { return bits == 6 ? 8 : bits; }
};

// A byte for each. Of a switch that gave the struct, nvcc would make a variable for each type.
DEBUG_PRINT_FN constexpr u32 packed_facts_of(dtype type) {
  switch (type) {
#define DEBUG_PRINT_CASE(name, kind, bits, exponent, mantissa)                                     \
  case dtype::name:                                                                                \
    return u32(encoding::kind) | (u32{bits} << 8) | (u32{exponent} << 16) | (u32{mantissa} << 24);
    DEBUG_PRINT_DTYPES(DEBUG_PRINT_CASE)
#undef DEBUG_PRINT_CASE
  }
  return u32(encoding::fields);
}

DEBUG_PRINT_FN constexpr dtype_facts facts_of(dtype type) {
  const u32 facts = packed_facts_of(type);
  return {encoding(facts & 0xff), int(facts >> 8 & 0xff), int(facts >> 16 & 0xff),
          int(facts >> 24)};
}

// The type of a complex number's real and imaginary parts.
DEBUG_PRINT_FN constexpr dtype part_of(dtype_facts complex) {
  if (complex.bits == 32)
    return dtype::f16;
  return complex.bits == 64 ? dtype::f32 : dtype::f64;
}

DEBUG_PRINT_FN constexpr u64 low_bits(int count) {
  return count >= 64 ? ~u64{0} : (u64{1} << count) - 1;
}

DEBUG_PRINT_FN constexpr i64 sign_extend(u64 bits, int width) {
  return static_cast<i64>(bits << (64 - width)) >> (64 - width);
}

template <class To, class From> DEBUG_PRINT_FN To bit_copy(const From& from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof(To));
  return to;
}

// At most eight bytes, from any address.
DEBUG_PRINT_FN u64 load_word(const u8* bytes, u32 count) {
  u64 word = 0;
  while (count-- > 0)
    word = (word << 8) | bytes[count];
  return word;
}

// Exact. Built from integers, so that a flush-to-zero mode cannot hide a subnormal value.
DEBUG_PRINT_FN double decode_float(dtype_facts type, u64 bits) {
  if (type.bits == 64)
    return bit_copy<double>(bits);
  constexpr u64 infinity = u64{0x7ff} << 52;
  constexpr u64 nan = infinity | (u64{1} << 51);
  if (type.kind == encoding::power_of_two)
    return bit_copy<double>((bits & 0xff) == 0xff ? nan : ((bits & 0xff) + 1023 - 127) << 52);

  if (type.kind == encoding::unsigned_one_nan) {
    type.kind = encoding::one_nan;
    bits &= 0x7f;
  }
  const int width = type.exponent_bits + type.mantissa_bits;
  const u64 sign = ((bits >> (type.bits - 1)) & 1) << 63;
  const u64 magnitude = (bits >> (type.bits - 1 - width)) & low_bits(width);
  const u64 exponent = magnitude >> type.mantissa_bits;
  const u64 mantissa = magnitude & low_bits(type.mantissa_bits);
  if (type.kind == encoding::ieee && exponent == low_bits(type.exponent_bits))
    return bit_copy<double>(sign | (mantissa == 0 ? infinity : nan));
  if (type.kind == encoding::one_nan && magnitude == low_bits(width))
    return bit_copy<double>(sign | nan);
  const bool shifted = type.kind == encoding::nan_for_minus_zero;
  if (shifted && sign != 0 && magnitude == 0)
    return bit_copy<double>(nan);

  const u64 rebias = 1023 - low_bits(type.exponent_bits - 1) - (shifted ? 1 : 0);
  if (exponent != 0)
    return bit_copy<double>(sign | ((exponent + rebias) << 52) |
                            (mantissa << (52 - type.mantissa_bits)));
  const u64 unit = sign | ((rebias + 1 - static_cast<u64>(type.mantissa_bits)) << 52);
  return static_cast<double>(static_cast<u32>(mantissa)) * bit_copy<double>(unit);
}

// For a type that is_real(). Rounds integers beyond 2^53.
DEBUG_PRINT_FN double to_double(dtype_facts type, u64 bits) {
  if (type.is_float())
    return decode_float(type, bits);
  if (type.kind == encoding::signed_integer)
    return static_cast<double>(sign_extend(bits, type.bits));
  return static_cast<double>(bits & low_bits(type.bits));
}

} // namespace detail
} // namespace debug_print

#endif

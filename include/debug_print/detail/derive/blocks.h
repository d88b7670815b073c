// ggml's quantized blocks, and the values that they stand for. The host and the device share this.
#ifndef DEBUG_PRINT_DETAIL_DERIVE_BLOCKS_H
#define DEBUG_PRINT_DETAIL_DERIVE_BLOCKS_H

#include "../abi/linear_layout.h"

// name, values in a block, its bytes. A new format goes last, as a new dtype does.
#define DEBUG_PRINT_BLOCK_FORMATS(X)                                                               \
  X(q4_0, 32, 18)                                                                                  \
  X(q4_1, 32, 20)                                                                                  \
  X(q5_0, 32, 22)                                                                                  \
  X(q5_1, 32, 24)                                                                                  \
  X(q8_0, 32, 34)                                                                                  \
  X(q8_1, 32, 36)                                                                                  \
  X(q2_K, 256, 84)                                                                                 \
  X(q3_K, 256, 110)                                                                                \
  X(q4_K, 256, 144)                                                                                \
  X(q5_K, 256, 176)                                                                                \
  X(q6_K, 256, 210)                                                                                \
  X(q8_K, 256, 292)                                                                                \
  X(mxfp4, 32, 17)

namespace debug_print {

enum class block_format : detail::u8 {
  none,
#define DEBUG_PRINT_ENUMERATOR(name, ...) name,
  DEBUG_PRINT_BLOCK_FORMATS(DEBUG_PRINT_ENUMERATOR)
#undef DEBUG_PRINT_ENUMERATOR
};

struct block_facts {
  const char* name;
  int values;
  int bytes;
};

DEBUG_PRINT_FN constexpr block_facts facts_of_block(block_format format) {
  switch (format) {
#define DEBUG_PRINT_CASE(name, values, bytes)                                                      \
  case block_format::name:                                                                         \
    return {#name, values, bytes};
    DEBUG_PRINT_BLOCK_FORMATS(DEBUG_PRINT_CASE)
#undef DEBUG_PRINT_CASE
  default:
    return {"", 1, 1};
  }
}

namespace detail {

// Keeps a subnormal result, which a kernel that is compiled with -ftz would flush.
DEBUG_PRINT_FN float rounded_to_float(double value) {
#ifdef __CUDA_ARCH__
  float result;
  asm("cvt.rn.f32.f64 %0, %1;" : "=f"(result) : "d"(value));
  return result;
#else
  return static_cast<float>(value);
#endif
}

// A block may lie at any address, so it is read by bytes.
struct block_bytes {
  const u8* data;

  DEBUG_PRINT_FN int bits(int byte, int shift, int count) const {
    return (data[byte] >> shift) & ((1 << count) - 1);
  }
  DEBUG_PRINT_FN int signed_byte(int byte) const {
    return static_cast<int>(sign_extend(data[byte], 8));
  }
  DEBUG_PRINT_FN double number(dtype type, int byte) const {
    return decode_float(facts_of(type), load_word(data + byte, facts_of(type).bytes()));
  }
  DEBUG_PRINT_FN double half(int byte) const { return number(dtype::f16, byte); }

  // Code `i` of those that start at `byte`. Each group of `width` bytes holds `width` codes in its
  // lowest `count` bits, the next `width` codes above them, and so on.
  DEBUG_PRINT_FN int code(int byte, int width, int count, int i) const {
    const int layers = 8 / count;
    return bits(byte + (i / (width * layers) * width) + (i % width), i / width % layers * count,
                count);
  }

  // The twelve bytes from byte 4 hold eight scales and eight minimums, of six bits each.
  DEBUG_PRINT_FN int six_bits(int group, bool of_minimum) const {
    const int byte = (of_minimum ? 8 : 4) + (group % 4);
    return group < 4 ? bits(byte, 0, 6)
                     : bits(8 + group, of_minimum ? 4 : 0, 4) + (16 * bits(byte, 6, 2));
  }
  DEBUG_PRINT_FN double above_minimum(int i, int level) const {
    return (half(0) * six_bits(i / 32, false) * level) - (half(2) * six_bits(i / 32, true));
  }
};

// ggml has no NaN scale and no negative zero here.
DEBUG_PRINT_FN double mxfp4_value(block_bytes block, int i) {
  const int code = block.code(1, 16, 4, i);
  const double magnitude = decode_float(facts_of(dtype::e2m1), static_cast<u64>(code & 7));
  const auto scale = bit_copy<double>((u64{block.data[0]} + 1023 - 127) << 52);
  return (code > 8 ? -magnitude : magnitude) * scale;
}

// Every product is exact in a float too, so rounding this once gives the bits that ggml gets.
DEBUG_PRINT_FN double exact_block_value(block_format format, block_bytes b, int i) {
  switch (format) {
  case block_format::q4_0:
    return b.half(0) * (b.code(2, 16, 4, i) - 8);
  case block_format::q4_1:
    return (b.half(0) * b.code(4, 16, 4, i)) + b.half(2);
  case block_format::q5_0:
    return b.half(0) * (b.code(6, 16, 4, i) + (16 * b.code(2, 1, 1, i)) - 16);
  case block_format::q5_1:
    return (b.half(0) * (b.code(8, 16, 4, i) + (16 * b.code(4, 1, 1, i)))) + b.half(2);
  case block_format::q8_0:
    return b.half(0) * b.signed_byte(2 + i);
  case block_format::q8_1:
    return b.half(0) * b.signed_byte(4 + i);
  case block_format::q2_K:
    return (b.half(80) * b.bits(i / 16, 0, 4) * b.code(16, 32, 2, i)) -
           (b.half(82) * b.bits(i / 16, 4, 4));
  case block_format::q3_K:
    return b.half(108) * (b.code(96, 8, 4, i / 16) + (16 * b.code(104, 4, 2, i / 16)) - 32) *
           (b.code(32, 32, 2, i) + (4 * b.code(0, 32, 1, i)) - 4);
  case block_format::q4_K:
    return b.above_minimum(i, b.code(16, 32, 4, i));
  case block_format::q5_K:
    return b.above_minimum(i, b.code(48, 32, 4, i) + (16 * b.code(16, 32, 1, i)));
  case block_format::q6_K:
    return b.half(208) * b.signed_byte(192 + (i / 16)) *
           (b.code(0, 64, 4, i) + (16 * b.code(128, 32, 2, i)) - 32);
  case block_format::q8_K:
    return b.number(dtype::f32, 0) * b.signed_byte(4 + i);
  default:
    return mxfp4_value(b, i);
  }
}

// The block that holds the value at an offset, with the value's index in it as the shift.
DEBUG_PRINT_FN item_place block_place(block_format format, u64 base, i64 offset) {
  const block_facts block = facts_of_block(format);
  const i64 within = offset & (block.values - 1);
  return {base + static_cast<u64>((offset - within) / block.values * block.bytes),
          static_cast<u32>(block.bytes), static_cast<u32>(within)};
}

DEBUG_PRINT_FN float block_value(block_format format, const item_place& place) {
  return rounded_to_float(exact_block_value(format, {bit_copy<const u8*>(place.address)},
                                            static_cast<int>(place.shift)));
}

DEBUG_PRINT_FN block_format format_of(const linear_layout& layout) {
  return layout.count > 0 && layout.parts[0].axis == linear_layout::block_axis
             ? static_cast<block_format>(layout.parts[0].stride)
             : block_format::none;
}

} // namespace detail
} // namespace debug_print

#endif

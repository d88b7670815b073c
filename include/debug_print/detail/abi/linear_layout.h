// Where a tensor's items lie, as plain data. With it the runtime reads a tensor without its type,
// which is how host code can dump device memory.
#ifndef DEBUG_PRINT_DETAIL_ABI_LINEAR_LAYOUT_H
#define DEBUG_PRINT_DETAIL_ABI_LINEAR_LAYOUT_H

#include "dtype.h"

namespace debug_print::detail {

// An axis with a nested shape has several parts, the one that varies fastest first.
struct axis_part {
  i64 axis;
  i64 extent;
  i64 stride; // in items
};

struct item_place {
  u64 address;
  u32 bytes;
  u32 shift;
};

// Where TMA and wgmma put the byte of this address, in a swizzle that is `width` bytes wide.
DEBUG_PRINT_FN constexpr u64 swizzled(u64 address, i64 width) {
  return width == 0 ? address : address ^ ((address >> 3) & static_cast<u64>(width - 16));
}

struct linear_layout {
  static constexpr int max_parts = 24;
  static constexpr int scattered = -2;
  static constexpr int derived = -3; // only within the runtime
  // A part with a negative axis says something else.
  static constexpr int swizzle_axis = -1; // a first part, whose stride is a swizzle's width
  static constexpr int block_axis = -2;   // a first part, whose stride is a block_format
  // A first part. The bits of its extent, moved down by its stride, are XORed onto each offset. The
  // next part's stride is added before that.
  static constexpr int offset_swizzle_axis = -3;
  static constexpr int address_swizzle_axis = -4; // the same for addresses, with no second part

  int count; // of parts; -1 or `scattered` if the layout is not linear
  int item_bits;
  int first_bit;
  axis_part parts[max_parts];

  DEBUG_PRINT_FN void add(i64 axis, i64 extent, i64 stride) {
    if (count == max_parts)
      count = -1;
    else if (count >= 0)
      parts[count++] = {axis, extent, stride};
  }

  DEBUG_PRINT_FN i64 offset_of(int axis, i64 index) const {
    i64 offset = 0;
    DEBUG_PRINT_ROLLED
    for (int i = 0; i < count && index != 0; ++i) {
      if (parts[i].axis != axis)
        continue;
      const i64 outer = index < parts[i].extent ? 0 : index / parts[i].extent;
      offset += (index - (outer * parts[i].extent)) * parts[i].stride;
      index = outer;
    }
    return offset;
  }

  DEBUG_PRINT_FN item_place locate(u64 base, i64 offset) const {
    const i64 kind = count > 0 ? parts[0].axis : 0;
    if (kind == offset_swizzle_axis)
      offset = static_cast<i64>(with_swizzle(static_cast<u64>(offset + parts[1].stride)));
    const auto moved = [&](u64 address) {
      if (kind == swizzle_axis)
        return swizzled(address, parts[0].stride);
      return kind == address_swizzle_axis ? with_swizzle(address) : address;
    };
    if (item_bits >= 8)
      return {moved(base + (static_cast<u64>(offset) * static_cast<u64>(item_bits / 8))),
              static_cast<u32>(item_bits / 8), 0};
    const i64 bit = first_bit + (offset * item_bits);
    const auto shift = static_cast<u32>(bit & 7);
    return {moved(base + static_cast<u64>(bit >> 3)),
            shift + static_cast<u32>(item_bits) > 8 ? 2U : 1U, shift};
  }

  DEBUG_PRINT_FN u64 with_swizzle(u64 number) const {
    const u64 bits = number & static_cast<u64>(parts[0].extent);
    return number ^ (parts[0].stride < 0 ? bits << -parts[0].stride : bits >> parts[0].stride);
  }

  // A narrow item is widened to a byte.
  DEBUG_PRINT_FN void copy_item(void* to, const item_place& place) const {
    const auto* from = bit_copy<const u8*>(place.address);
    auto* item = static_cast<u8*>(to);
    if (item_bits < 8) {
      const u32 both = from[0] | (place.bytes == 2 ? u32{from[1]} << 8 : 0);
      *item = static_cast<u8>((both >> place.shift) & low_bits(item_bits));
      return;
    }
    DEBUG_PRINT_ROLLED
    for (u32 i = 0; i < place.bytes; ++i)
      item[i] = from[i];
  }
};

} // namespace debug_print::detail

#endif

// An item of a masked or scaled tensor. Its value comes first, where triggers and statistics find any
// other. Then come a byte that is set if it is masked, its code, its scale, and padding.
#ifndef DEBUG_PRINT_DETAIL_DERIVE_WIDE_ITEM_H
#define DEBUG_PRINT_DETAIL_DERIVE_WIDE_ITEM_H

#include "../abi/wire_format.h"
#include "blocks.h"

namespace debug_print::detail {

// Starts the layout_schema of a record with such items. Its layout_values then start with item_parts.
constexpr char schema_wide = schema_beside + 1;

struct item_parts {
  u64 run; // elements that share a scale; zero if there are no scales
  dtype code;
  dtype scale;
  bool has_mask;
  u8 padding[5];

  static constexpr u32 code_offset = sizeof(float) + 1;
  DEBUG_PRINT_FN constexpr u32 scale_offset() const { return code_offset + facts_of(code).bytes(); }

  // `value_bytes` is the size of an item with neither mask nor scales.
  DEBUG_PRINT_FN constexpr u32 item_bytes(u32 value_bytes) const {
    const u32 needed = run != 0 ? scale_offset() + facts_of(scale).bytes() : value_bytes + 1;
    u32 bytes = 2;
    while (bytes < needed)
      bytes += smaller<u32>(bytes, sizeof(quad));
    return bytes;
  }

  DEBUG_PRINT_FN quad scaled(u64 code_bits, u64 scale_bits) const {
    const float value = rounded_to_float(to_double(facts_of(code), code_bits) *
                                         to_double(facts_of(scale), scale_bits));
    const u64 both = code_bits | (scale_bits << (8 * facts_of(code).bytes()));
    return {bit_copy<u32>(value) | (both << (8 * code_offset)), both >> (64 - (8 * code_offset))};
  }
};

// An integer scale is far more often the bits of a float than a number.
DEBUG_PRINT_FN constexpr bool can_be_scale(dtype type) {
  return facts_of(type).is_float() && facts_of(type).bits <= 32;
}
DEBUG_PRINT_FN constexpr bool can_be_scaled(dtype type) {
  return facts_of(type).is_real() && facts_of(type).bits <= 32;
}

// Of a record whose type is_real().
DEBUG_PRINT_FN bool is_masked(const record_header& header, const quad& item) {
  const u32 bytes = facts_of(header.type).bytes();
  return header.item_bytes != bytes &&
         static_cast<u8>(bytes == sizeof(u64) ? item.high : item.low >> (8 * bytes)) != 0;
}

} // namespace debug_print::detail

#endif

// What host code tells the runtime of a tensor whose items are not simply the bytes in its memory.
#ifndef DEBUG_PRINT_DETAIL_DERIVE_HOST_RECIPE_H
#define DEBUG_PRINT_DETAIL_DERIVE_HOST_RECIPE_H

#include "../abi/host_calls.h"
#include "scale_map.h"

namespace debug_print::detail {

// Where in a struct one byte of its packed values comes from.
struct byte_source {
  static constexpr u32 no_sign = ~u32{0};

  u32 first_bit = 0;
  u32 bits = 0;
  u32 sign_bit = no_sign; // fills the rest of the byte

  DEBUG_PRINT_FN u8 read(const u8* object) const {
    u32 value = 0;
    if (bits != 0)
      value =
          static_cast<u32>(load_word(object + (first_bit / 8), (first_bit % 8) + bits > 8 ? 2 : 1));
    const bool is_negative =
        sign_bit != no_sign && ((object[sign_bit / 8] >> (sign_bit % 8)) & 1) != 0;
    return static_cast<u8>(((value >> (first_bit % 8)) & low_bits(static_cast<int>(bits))) |
                           (is_negative ? 0xffU << bits : 0));
  }
};

struct host_recipe {
  // Null with no mask. Bit n of `mask_ranks` says that it can be called with n indices.
  bool (*holds)(const void* mask, int rank, const i64* index);
  const void* mask;
  u32 mask_ranks;

  const host_request* scales; // or null
  scale_map map;              // but for its rank

  // For an array of structs: fills in a source for each byte of an item, given zeroed room for one
  // struct. False if some value is computed, and not stored.
  bool (*trace_bytes)(void* room, byte_source* sources);
};

} // namespace debug_print::detail

#endif

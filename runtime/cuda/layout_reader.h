// Reads the tensor of a dump that host code queued. Device code.
#ifndef DEBUG_PRINT_CUDA_LAYOUT_READER_H
#define DEBUG_PRINT_CUDA_LAYOUT_READER_H

#include "cuda/device_code.h"

#include <debug_print/detail/device_record.h>

namespace debug_print::detail {

struct layout_reader {
  static constexpr u32 max_item_quads = 1;
  static constexpr u32 item_alignment = 1;

  const strided_dump& dump;
  const axis* axes;

  DEBUG_PRINT_DEVICE_FN u32 item_bytes() const { return dump.header.item_bytes; }
  DEBUG_PRINT_DEVICE_FN dtype type() const { return dump.header.type; }
  DEBUG_PRINT_DEVICE_FN bool verbatim() const {
    return dump.has_plain_strides && dump.layout.item_bits >= 8;
  }

  DEBUG_PRINT_DEVICE_FN void read(u64 position, bool among_kept, void* item) const {
    i64 offset = 0;
    DEBUG_PRINT_ROLLED
    for (int i = dump.header.rank - 1; i >= 0; --i) {
      const i64 index = take_index(position, axes[i], among_kept, i == 0);
      offset += dump.has_plain_strides ? index * axes[i].stride : dump.layout.offset_of(i, index);
    }
    const item_place place = dump.layout.locate(dump.header.address, offset);
    auto* word = static_cast<u64*>(item);
    if (place.bytes == 4 && place.address % 4 == 0)
      *word = *bit_copy<const u32*>(place.address);
    else if (place.bytes == 2 && place.address % 2 == 0 && dump.layout.item_bits == 16)
      *word = *bit_copy<const u16*>(place.address);
    else if (place.bytes == 8 && place.address % 8 == 0)
      *word = *bit_copy<const u64*>(place.address);
    else
      dump.layout.copy_item(item, place);
  }
};

} // namespace debug_print::detail

#endif

// Reads the tensor of a dump that host code queued, or a kernel's parameter. Device code.
#ifndef DEBUG_PRINT_CUDA_DEVICE_LAYOUT_READER_H
#define DEBUG_PRINT_CUDA_DEVICE_LAYOUT_READER_H

#include "cuda/device/device_code.h"

#include <debug_print/detail/device/readers.h>

namespace debug_print::detail {

struct layout_reader {
  static constexpr u32 max_item_quads = 1;

  i64 offset; // in items

  DEBUG_PRINT_DEVICE_FN static const linear_layout& layout_of(const outgoing_record& d) {
    return *static_cast<const linear_layout*>(d.view);
  }
  DEBUG_PRINT_DEVICE_FN static bool verbatim(const outgoing_record& d) {
    return layout_of(d).count == 0 && layout_of(d).item_bits >= 8;
  }
  DEBUG_PRINT_DEVICE_FN static u32 item_bytes(const outgoing_record& d) {
    return d.header.item_bytes;
  }

  DEBUG_PRINT_DEVICE_FN u32 seek(const outgoing_record& d, u64 position, bool among_kept) {
    const bool is_plain = layout_of(d).count == 0;
    u32 steps = 0;
    offset = 0;
    DEBUG_PRINT_ROLLED
    for (int i = d.header.rank - 1; i >= 0; --i) {
      const i64 index = take_index(position, d.axes()[i], among_kept, i == 0);
      offset += is_plain ? index * d.axes()[i].stride : layout_of(d).offset_of(i, index);
      if (is_plain && i == d.header.rank - 1)
        steps = steps_after(d.axes()[i], index);
    }
    return steps;
  }

  DEBUG_PRINT_DEVICE_FN void step(const outgoing_record& d) {
    offset += d.axes()[d.header.rank - 1].stride;
  }

  DEBUG_PRINT_DEVICE_FN void read(const outgoing_record& d, quad* item) const {
    const linear_layout& layout = layout_of(d);
    const item_place place = layout.locate(d.header.address, offset);
    *item = load_item(place.address, place.bytes);
    item->low = (item->low >> place.shift) & low_bits(layout.item_bits);
  }
};

} // namespace debug_print::detail

#endif

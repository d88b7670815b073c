// Cursors over the elements of an outgoing record, on the device.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_READERS_H
#define DEBUG_PRINT_DETAIL_DEVICE_READERS_H

#include "../view/derived.h"
#include "outgoing_record.h"

#ifdef __CUDA_ARCH__
namespace debug_print::detail {

// How many kept elements follow the one at this index of the last axis, one step apart.
DEBUG_PRINT_DEVICE_FN u32 steps_after(const axis& last, i64 index) {
  return last.step != 1 || last.kept != last.count
             ? 0
             : static_cast<u32>(smaller<i64>(last.start + last.count - 1 - index, 1 << 30));
}

// A packed struct may hold an element at any address.
DEBUG_PRINT_DEVICE_FN quad load_item(u64 address, u32 bytes) {
  if (bytes == 4 && address % 4 == 0)
    return {*bit_copy<const u32*>(address), 0};
  if (bytes == 2 && address % 2 == 0)
    return {*bit_copy<const u16*>(address), 0};
  if (bytes == 8 && address % 8 == 0)
    return {*bit_copy<const u64*>(address), 0};
  return load_bytes(bit_copy<const u8*>(address), bytes);
}

// Reads whole bytes at plain strides. It serves every such view, so a file compiles its code once.
struct strided_reader {
  static constexpr u32 max_item_quads = 1;
  static constexpr bool float_fields = false;
  static constexpr bool knows_places = false; // or else it has place(), for bounds.h
  static constexpr bool has_scales = false;

  u64 address;

  // Whether the elements, if dense, lie in memory as they do in a record.
  DEBUG_PRINT_DEVICE_FN static bool verbatim(const outgoing_record& /*d*/) { return true; }
  DEBUG_PRINT_DEVICE_FN static u32 item_bytes(const outgoing_record& d) {
    return d.header.item_bytes;
  }
  // The bits that a stride counts, or zero if the strides do not tell where the elements are.
  DEBUG_PRINT_DEVICE_FN static int strided_bits(const outgoing_record& d) {
    return 8 * static_cast<int>(item_bytes(d));
  }

  // Goes to a position as take_index counts them. Returns how often step() may follow.
  DEBUG_PRINT_DEVICE_FN u32 seek(const outgoing_record& d, u64 position, bool among_kept) {
    u32 steps = 0;
    address = 0;
    DEBUG_PRINT_ROLLED
    for (int i = d.header.rank - 1; i >= 0; --i) {
      const i64 index = take_index(position, d.axes()[i], among_kept, i == 0);
      address += static_cast<u64>(index * d.axes()[i].stride);
      if (i == d.header.rank - 1)
        steps = steps_after(d.axes()[i], index);
    }
    address = d.header.address + (address * item_bytes(d));
    return steps;
  }

  DEBUG_PRINT_DEVICE_FN void step(const outgoing_record& d) {
    address += static_cast<u64>(d.axes()[d.header.rank - 1].stride) * item_bytes(d);
  }

  DEBUG_PRINT_DEVICE_FN void read(const outgoing_record& d, quad* item) const {
    *item = load_item(address, item_bytes(d));
  }
};

// A type that is known only at run time has none.
template <class Items> using static_element = typename Items::element;

// Whether locate() tells where each element is, though strides alone do not bound what is read.
template <class View> DEBUG_PRINT_FN constexpr bool can_locate() {
  if constexpr (is_derived<View>) {
    using values = typename View::read_type::values_type;
    return items<values>::strided || can_locate<values>();
  } else {
    return is_scattered<View> || has_places<View>;
  }
}

// Reads through a view's own accessor.
template <class View> struct view_reader {
  using source = items<View>;
  static constexpr u32 max_item_quads = divide_up<u32>(source::max_item_bytes(), sizeof(quad));
  static constexpr bool float_fields = source::float_fields();
  static constexpr int last = source::rank > 0 ? source::rank - 1 : 0;
  static constexpr bool knows_places = can_locate<View>();
  static constexpr bool has_scales = is_scaled<View>;

  i64 index[last + 1];

  DEBUG_PRINT_DEVICE_FN static bool verbatim(const outgoing_record& /*d*/) { return false; }
  DEBUG_PRINT_DEVICE_FN static u32 item_bytes(const outgoing_record& d) {
    return supports<source, static_element> ? source::max_item_bytes() : d.header.item_bytes;
  }
  DEBUG_PRINT_DEVICE_FN static int strided_bits([[maybe_unused]] const outgoing_record& d) {
    if constexpr (source::strided)
      return source::leaf_bits(*static_cast<const View*>(d.view));
    else
      return 0;
  }

  DEBUG_PRINT_DEVICE_FN u32 seek(const outgoing_record& d, u64 position, bool among_kept) {
    DEBUG_PRINT_UNROLLED
    for (int i = source::rank - 1; i >= 0; --i) {
      machine::keep_in_memory(&d);
      index[i] = take_index(position, d.axes()[i], among_kept, i == 0);
    }
    return source::rank == 0 ? 0 : steps_after(d.axes()[last], index[last]);
  }

  DEBUG_PRINT_DEVICE_FN void step(const outgoing_record& /*d*/) { ++index[last]; }

  DEBUG_PRINT_DEVICE_FN void read(const outgoing_record& d, quad* item) const {
    read_or_locate(*static_cast<const View*>(d.view), d.header.offender == items_are_banks, index,
                   item);
  }

  template <bool OfScale> DEBUG_PRINT_DEVICE_FN item_place place(const outgoing_record& d) const {
    if constexpr (OfScale)
      return source::locate_scale(*static_cast<const View*>(d.view), index);
    else
      return source::locate(*static_cast<const View*>(d.view), index);
  }
};

template <class View>
using reader_for = conditional<items<View>::verbatim, strided_reader, view_reader<View>>;

} // namespace debug_print::detail
#endif

#endif

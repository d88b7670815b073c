// Turns a tensor into the quads of a record, on the device.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_RECORD_H
#define DEBUG_PRINT_DETAIL_DEVICE_RECORD_H

#include "device_thread.h"
#include "items.h"

namespace debug_print::detail {

// A record that is being written. Like its message, it holds all the state of the steps below.
//
// The elements come from a Reader, which has max_item_quads, verbatim(draft) and
// read(draft, position, among_kept, item).
struct draft : message {
  ticket sender;
  const void* view; // for the Reader
  text texts[text_slots];
  element_counts counts;
  u32 text_start; // in quads
  u32 items_start;
  u32 items_end;
  u32 filled;  // bytes of the quad that is being made
  u64 scanned; // the position that a scan has come to
  u32 team;    // among those of a grid
  u32 teams;
  quad item;
  record_header header; // followed by its axes

  DEBUG_PRINT_DEVICE_FN axis* axes() { return reinterpret_cast<axis*>(this + 1); }
  DEBUG_PRINT_DEVICE_FN const axis* axes() const { return reinterpret_cast<const axis*>(this + 1); }
};

// The ring is a channel's first member.
DEBUG_PRINT_DEVICE_FN const channel& channel_of(const draft& d) {
  return *reinterpret_cast<const channel*>(d.to);
}

template <int Rank> struct draft_of_rank {
  draft front;
  axis axes[Rank > 0 ? Rank : 1];
};

template <class View> using draft_for = draft_of_rank<items<View>::rank>;

// The view and the texts must outlive the draft's use.
template <class Options, class View>
DEBUG_PRINT_DEVICE_FN void start_draft(draft_for<View>& record, const request& r, const View& view,
                                       const record_texts<View>& texts) {
  draft& d = record.front;
  d.header = {};
  start_header<Options>(d.header, r);
  items<View>::describe(view, d.header, record.axes);
  DEBUG_PRINT_UNROLLED
  for (int i = 0; i < text_slots; ++i)
    d.texts[i] = texts.slots[i];
  if constexpr (!items<View>::verbatim)
    d.view = &view;
}

DEBUG_PRINT_COLD_FN void slice_axes(draft& d) {
  machine::keep_in_memory(&d);
  slice_axes(d.header, d.axes(), channel_of(d).options.elements);
}

DEBUG_PRINT_COLD_FN void elide_axes(draft& d, u32 scan_limit) {
  machine::keep_in_memory(&d);
  d.counts = elide_axes(d.header, d.axes(), channel_of(d).options.elements, scan_limit);
}

// Narrows the selection to the neighbours of the element at d.scanned.
DEBUG_PRINT_COLD_FN void focus_on_offender(draft& d) {
  machine::keep_in_memory(&d);
  d.counts = focus_on(d.header, d.axes(), d.scanned, channel_of(d).options.elements.edge);
}

// Decides where each part of the record starts.
DEBUG_PRINT_COLD_FN void lay_out(draft& d, bool verbatim) {
  machine::keep_in_memory(&d);
  u32 text_bytes = 0;
  DEBUG_PRINT_ROLLED
  for (int i = 0; i < text_slots; ++i) {
    d.header.text_bytes[i] = static_cast<u16>(smaller<u32>(d.texts[i].size, 0xffff));
    text_bytes += d.header.text_bytes[i];
  }
  const u64 item_bytes = d.counts.kept * d.header.item_bytes;
  d.text_start = (sizeof(record_header) + (d.header.rank * sizeof(axis))) / sizeof(quad);
  d.items_start = d.text_start + divide_up<u32>(text_bytes, sizeof(quad));
  d.items_end = d.items_start + static_cast<u32>(divide_up<u64>(item_bytes, sizeof(quad)));
  d.start(*d.to, d.header.launch.serial, d.items_end, true);
  if (d.counts.dense && verbatim && d.header.address % sizeof(u32) == 0)
    d.set_run(d.items_start, static_cast<u32>(item_bytes / sizeof(quad)), d.header.address);
}

// Moves an item of at most 64 bits in from the top, so that the first ends up lowest.
DEBUG_PRINT_DEVICE_FN void shift_in(quad& q, u64 item, u32 bits) {
  q.low = bits == 64 ? q.high : (q.low >> bits) | (q.high << (64 - bits));
  q.high = bits == 64 ? item : (q.high >> bits) | (item << (64 - bits));
}

DEBUG_PRINT_COLD_FN void make_text_quad(draft& d) {
  quad result{};
  u32 offset = (d.index - d.text_start) * sizeof(quad);
  int slot = 0;
  DEBUG_PRINT_ROLLED
  for (u32 i = 0; i < sizeof(quad); ++i, ++offset) {
    DEBUG_PRINT_ROLLED
    while (slot < text_slots && offset >= d.header.text_bytes[slot])
      offset -= d.header.text_bytes[slot++];
    shift_in(result, slot < text_slots ? static_cast<u8>(d.texts[slot].data[offset]) : 0, 8);
  }
  d.made = result;
}

// Leaves a quad of an item in d.item.
template <class Reader>
DEBUG_PRINT_COLD_FN void read_item(draft& d, u64 position, bool among_kept, u32 part = 0) {
  machine::keep_in_memory(&d);
  quad item[Reader::max_item_quads] = {};
  Reader::read(d, position, among_kept, item);
  d.item = item[Reader::max_item_quads == 1 ? 0 : part];
  machine::keep_in_memory(&d);
}

// Makes any quad of a record, so that one thread or many can write it in any order.
template <class Reader> struct record_source {
  DEBUG_PRINT_DEVICE_FN static void make(message& m) {
    auto& d = static_cast<draft&>(m);
    if (d.index >= d.items_start)
      make_item_quad(d);
    else if (d.index >= d.text_start)
      make_text_quad(d);
    else
      d.made = reinterpret_cast<const quad*>(&d.header)[d.index];
  }

private:
  DEBUG_PRINT_DEVICE_FN static void make_item_quad(draft& d) {
    if constexpr (constexpr u32 quads = Reader::max_item_quads; quads > 1) {
      const u32 index = d.index - d.items_start;
      read_item<Reader>(d, index / quads, true, index % quads);
      d.made = d.item;
    } else {
      // An item of at most a quad has 1, 2, 4, 8 or 16 bytes.
      DEBUG_PRINT_ROLLED
      for (d.filled = 0; d.filled < sizeof(quad); d.filled += d.header.item_bytes) {
        const u64 byte = (u64{d.index - d.items_start} * sizeof(quad)) + d.filled;
        const u64 position = byte >> __builtin_popcount(d.header.item_bytes - 1);
        d.item = {};
        if (position < d.counts.kept)
          read_item<Reader>(d, position, true);
        if (d.header.item_bytes == sizeof(quad))
          d.made = d.item;
        else
          shift_in(d.made, d.item.low, 8 * d.header.item_bytes);
      }
    }
  }
};

DEBUG_PRINT_COLD_FN bool item_offends(const draft& d) {
  return channel_of(d).options.hunt.is_offended_by(facts_of(d.header.type), d.item.low);
}

// Moves d.scanned on by `step` until it is at an offending element, or past the selected ones.
template <class Reader>
DEBUG_PRINT_DEVICE_FN void find_offender(Reader /*overload*/, draft& d, u32 step) {
  DEBUG_PRINT_ROLLED
  for (; d.scanned < d.counts.selected; d.scanned += step) {
    read_item<Reader>(d, d.scanned, false);
    if (item_offends(d))
      return;
  }
}

// Reads through a view's own accessor.
template <class View> struct view_reader {
  using source = items<View>;
  static constexpr u32 max_item_quads = divide_up<u32>(source::max_item_bytes(), sizeof(quad));

  DEBUG_PRINT_DEVICE_FN static bool verbatim(const draft& /*d*/) { return false; }

  DEBUG_PRINT_DEVICE_FN static void read(const draft& d, u64 position, bool among_kept, quad* item) {
    i64 index[source::rank + 1];
    DEBUG_PRINT_UNROLLED
    for (int i = source::rank - 1; i >= 0; --i) {
      machine::keep_in_memory(&d);
      index[i] = take_index(position, d.axes()[i], among_kept, i == 0);
    }
    source::read(*static_cast<const View*>(d.view), index, item);
  }
};

// A packed struct may hold an element at any address.
DEBUG_PRINT_DEVICE_FN quad load_item(u64 address, u32 bytes) {
  if (bytes == 4 && address % 4 == 0)
    return {*bit_copy<const u32*>(address), 0};
  if (bytes == 2 && address % 2 == 0)
    return {*bit_copy<const u16*>(address), 0};
  if (bytes == 8 && address % 8 == 0)
    return {*bit_copy<const u64*>(address), 0};
  quad item{};
  DEBUG_PRINT_ROLLED
  while (bytes-- > 0)
    item = {(item.low << 8) | bit_copy<const u8*>(address)[bytes],
            (item.high << 8) | (item.low >> 56)};
  return item;
}

// Reads whole bytes at plain strides. It serves every such view, so a file compiles its code once.
struct strided_reader {
  static constexpr u32 max_item_quads = 1;

  DEBUG_PRINT_DEVICE_FN static bool verbatim(const draft& /*d*/) { return true; }

  DEBUG_PRINT_DEVICE_FN static void read(const draft& d, u64 position, bool among_kept, quad* item) {
    i64 offset = 0;
    DEBUG_PRINT_ROLLED
    for (int i = d.header.rank - 1; i >= 0; --i)
      offset += take_index(position, d.axes()[i], among_kept, i == 0) * d.axes()[i].stride;
    *item = load_item(d.header.address + (static_cast<u64>(offset) * d.header.item_bytes),
                      d.header.item_bytes);
  }
};

template <class View>
using reader_for = conditional<items<View>::verbatim, strided_reader, view_reader<View>>;

} // namespace debug_print::detail

#endif

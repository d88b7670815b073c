// Turns a tensor into the quads of a record, on the device.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_OUTGOING_RECORD_H
#define DEBUG_PRINT_DETAIL_DEVICE_OUTGOING_RECORD_H

#include "../view/items.h"
#include "message.h"
#include "module_state.h"
#include "thread.h"

#ifdef __CUDA_ARCH__
namespace debug_print::detail {

// A record that is being written. Like its message, it holds all the state of the steps below.
//
// The elements come from a Reader, which is a cursor among them; strided_reader shows its members.
struct outgoing_record : message {
  ticket sender;
  const void* view; // for the Reader
  text texts[text_slots];
  u64 scanned; // the position that a scan has come to
  u32 team;    // among those of a grid
  u32 teams;
  offender_search* search; // of a grid that has no slot
  u64 form;                // if later records are to repeat this one; see repeat.h
  quad item;
  // From here on is what a lane needs to help another with its elements.
  alignas(quad) element_counts counts;
  u32 text_start; // in quads
  u32 items_start;
  u32 items_end;
  record_header header; // followed by its axes

  DEBUG_PRINT_DEVICE_FN axis* axes() { return reinterpret_cast<axis*>(this + 1); }
  DEBUG_PRINT_DEVICE_FN const axis* axes() const { return reinterpret_cast<const axis*>(this + 1); }
};

// The ring is a channel's first member.
DEBUG_PRINT_DEVICE_FN const channel& channel_of(const outgoing_record& d) {
  return *reinterpret_cast<const channel*>(d.to);
}

template <int Rank> struct outgoing_record_of_rank {
  outgoing_record front;
  axis axes[Rank > 0 ? Rank : 1];
};

template <class View> using outgoing_record_for = outgoing_record_of_rank<items<View>::rank>;

// Makes a record that has nothing to send. All the lanes at a site do so together: the cache serves a
// word that one lane stores only once its neighbours' are there too.
DEBUG_PRINT_DEVICE_FN void clear_record(outgoing_record& d, u32 rank) {
  constexpr u32 axis_quads = sizeof(axis) / sizeof(quad);
  auto* const quads = reinterpret_cast<quad*>(&d);
  machine::keep_in_memory(&d);
  DEBUG_PRINT_UNROLLED
  for (u32 i = 0; i < sizeof d / sizeof(quad); ++i)
    quads[i] = {};
  DEBUG_PRINT_ROLLED
  for (u32 i = 0; i < rank * axis_quads; ++i)
    reinterpret_cast<quad*>(d.axes())[i] = {};
  machine::keep_in_memory(&d);
  d.to = &this_channel()->records;
}

// The host works out the banks of a plain view by itself, but only its type knows those of these.
template <class View>
inline constexpr bool knows_banks =
    View::rank != 0 && !is_in_blocks<View> &&
    (has_places<View> || (items<View>::strided && !items<View>::verbatim));

template <class View> DEBUG_PRINT_DEVICE_FN bool sends_banks([[maybe_unused]] const View& view) {
  if constexpr (knows_banks<View>)
    return this_channel()->options.elements.wants_banks &&
           space_of(view.address) == memory_space::shared;
  else
    return false;
}

// Reads an item, or its bank if sends_banks(view).
template <class View>
DEBUG_PRINT_DEVICE_FN void read_or_locate(const View& view, [[maybe_unused]] bool as_bank,
                                          const i64* index, quad* item) {
  if constexpr (knows_banks<View>) {
    if (as_bank) {
      const item_place place = items<View>::locate(view, index);
      *item = {bank_of(place.address + ((place.shift + items<View>::leaf_bit(index)) / 8)), 0};
      return;
    }
  }
  items<View>::read(view, index, item);
}

// After clear_record(). The texts must outlive the record's use.
template <class Options, class View>
DEBUG_PRINT_DEVICE_FN void describe_record(outgoing_record_for<View>& record, const request& r,
                                           const View& view, const record_texts<View>& texts) {
  outgoing_record& d = record.front;
  d.header.flags = 0; // known to the compiler, so that it need not load them
  start_header<Options>(d.header, r);
  items<View>::describe(view, d.header, record.axes);
  if (sends_banks(view))
    d.header.offender = items_are_banks;
  DEBUG_PRINT_UNROLLED
  for (int i = 0; i < text_slots; ++i)
    if (texts.slots[i].size != 0)
      d.texts[i] = texts.slots[i];
}

// For a Reader, so the view must outlive the record's use too.
template <class Options, class View>
DEBUG_PRINT_DEVICE_FN void start_record(outgoing_record_for<View>& record, const request& r,
                                        const View& view, const record_texts<View>& texts) {
  clear_record(record.front, 0);
  describe_record<Options>(record, r, view, texts);
  if constexpr (!items<View>::verbatim)
    record.front.view = &view;
}

DEBUG_PRINT_COLD_FN void slice_axes(outgoing_record& d) {
  machine::keep_in_memory(&d);
  slice_axes(d.header, d.axes(), channel_of(d).options.elements);
}

DEBUG_PRINT_COLD_FN void elide_axes(outgoing_record& d, u32 scan_limit) {
  machine::keep_in_memory(&d);
  d.counts = elide_axes(d.header, d.axes(), channel_of(d).options.elements, scan_limit);
}

// Tells the host once. After that it costs a cached load.
DEBUG_PRINT_DEVICE_FN void note_once(channel& ch, trigger_note note) {
  u64* const seen = &ch.trigger_notes[note];
  if (machine::peek(seen) == 0 && machine::claim(seen, 1) == 0)
    machine::store(&ch.records.host->trigger_notes[note], 1);
}

// Whether the host has been told what a trigger makes of such a value.
DEBUG_PRINT_DEVICE_FN bool is_noted(const channel& ch, bool is_float, bool unwritten) {
  const trigger_note of_float = unwritten ? skipped_unwritten : checked_values;
  return machine::peek(&ch.trigger_notes[is_float ? of_float : skipped_integers]) != 0;
}

// Says what a trigger makes of a record of which it is to check `count` elements.
DEBUG_PRINT_COLD_FN void note_trigger(const outgoing_record& d, u64 count, bool is_too_large) {
  machine::keep_in_memory(&d);
  channel& ch = *reinterpret_cast<channel*>(d.to);
  const trigger_note note = note_for(ch.options.trigger, d.header);
  if (d.header.kind == record_kind::tensor && (count != 0 || note == skipped_unreadable))
    note_once(ch, note == checked_values && is_too_large ? skipped_large : note);
}

// Narrows the selection to the neighbours of the element at d.scanned.
DEBUG_PRINT_COLD_FN void focus_on_offender(outgoing_record& d) {
  machine::keep_in_memory(&d);
  d.counts = focus_on(d.header, d.axes(), d.scanned, channel_of(d).options.elements.edge);
}

// Decides where each part of the record starts. If the items are `in_order`, they lie at `address`.
DEBUG_PRINT_DEVICE_FN void lay_out_parts(outgoing_record& d, bool in_order, u64 address) {
  u32 text_bytes = 0;
  DEBUG_PRINT_UNROLLED
  for (int i = 0; i < text_slots; ++i) {
    d.header.text_bytes[i] = static_cast<u16>(smaller<u32>(d.texts[i].size, 0xffff));
    text_bytes += d.header.text_bytes[i];
  }
  const u64 item_bytes = d.counts.kept * d.header.item_bytes;
  d.text_start = (sizeof(record_header) + (d.header.rank * sizeof(axis))) / sizeof(quad);
  d.items_start = d.text_start + divide_up<u32>(text_bytes, sizeof(quad));
  d.items_end = d.items_start + static_cast<u32>(divide_up<u64>(item_bytes, sizeof(quad)));
  d.start(*d.to, d.header.launch.serial, d.items_end, true);
  const bool is_run = in_order && address % sizeof(u32) == 0;
  d.set_run(d.items_start, is_run ? static_cast<u32>(item_bytes / sizeof(quad)) : 0, address);
}

DEBUG_PRINT_COLD_FN void lay_out(outgoing_record& d, bool verbatim) {
  machine::keep_in_memory(&d);
  lay_out_parts(d, d.counts.dense && verbatim, d.header.address);
}

// Moves an item of at most 64 bits in from the top, so that the first ends up lowest.
DEBUG_PRINT_DEVICE_FN void shift_in(quad& q, u64 item, u32 bits) {
  q.low = bits == 64 ? q.high : (q.low >> bits) | (q.high << (64 - bits));
  q.high = bits == 64 ? item : (q.high >> bits) | (item << (64 - bits));
}

// Writes the header, the axes and the texts, as far as they are in the chunk.
DEBUG_PRINT_COLD_FN void copy_front(const outgoing_record& d, const open_chunk& whole) {
  machine::keep_in_memory(&d);
  const open_chunk chunk = whole;
  const u32 text_start = d.text_start;
  const u32 end = chunk.clamp(d.items_start);
  u32 index = chunk.first + chunk.rank;
  // A lone writer has several loads under way. The first chunk holds the header and the axes.
  if (chunk.writers == 1 && index == 0) {
    DEBUG_PRINT_ROLLED
    while (index + 3 <= text_start) {
      const quad* const from = reinterpret_cast<const quad*>(&d.header) + index;
      const quad parts[] = {machine::load_quad(from), machine::load_quad(from + 1),
                            machine::load_quad(from + 2)};
      DEBUG_PRINT_UNROLLED
      for (const quad& part : parts)
        chunk.put(index++, part);
    }
  }
  DEBUG_PRINT_ROLLED
  for (; index < smaller(end, text_start); index += chunk.writers)
    chunk.put(index, reinterpret_cast<const quad*>(&d.header)[index]);
  u32 slot = 0;
  u32 slot_start = 0;
  DEBUG_PRINT_ROLLED
  for (; index < end; index += chunk.writers) {
    quad result{};
    u32 at = (index - text_start) * sizeof(quad);
    const u32 quad_end = at + sizeof(quad);
    DEBUG_PRINT_ROLLED
    for (; slot < text_slots; slot_start += d.header.text_bytes[slot++]) {
      const u32 stop = smaller(slot_start + d.header.text_bytes[slot], quad_end);
      const char* const words = d.texts[slot].data;
      _Pragma("unroll 2") for (; at < stop; ++at) {
        const u64 placed = u64{static_cast<u8>(words[at - slot_start])} << (8 * (at % 8));
        result = {result.low | (at % 16 < 8 ? placed : 0),
                  result.high | (at % 16 < 8 ? 0 : placed)};
      }
      if (at == quad_end)
        break;
    }
    chunk.put(index, result);
  }
}

// Writes the elements that are not in the run.
template <class Reader>
DEBUG_PRINT_DEVICE_FN void write_items(const outgoing_record& d, const open_chunk& chunk) {
  constexpr u32 quads = Reader::max_item_quads;
  Reader cursor;
  u32 ahead = 0; // elements that the cursor can step to
  DEBUG_PRINT_ROLLED
  for (u32 index = chunk.clamp(d.run.end) + chunk.rank; index < chunk.clamp(d.items_end);
       index += chunk.writers) {
    const u32 ordinal = index - d.items_start;
    quad result{};
    if constexpr (quads > 1) {
      quad item[quads];
      cursor.seek(d, ordinal / quads, true);
      cursor.read(d, item);
      result = item[ordinal % quads];
    } else {
      // An item of at most a quad has 1, 2, 4, 8 or 16 bytes.
      const u32 bytes = Reader::item_bytes(d);
      const u32 shift = 4 - __builtin_popcount(bytes - 1);
      ahead = chunk.writers == 1 ? ahead : 0;
      DEBUG_PRINT_ROLLED
      for (u32 i = 0; i < 1U << shift; ++i) {
        bool exists = true;
        if (ahead != 0) {
          --ahead;
          cursor.step(d);
        } else {
          machine::keep_in_memory(&d);
          const u64 position = (u64{ordinal} << shift) + i;
          exists = position < d.counts.kept;
          ahead = exists ? cursor.seek(d, position, true) : 0;
        }
        quad item{};
        if (exists)
          cursor.read(d, &item);
        if (bytes == sizeof(quad))
          result = item;
        else
          shift_in(result, item.low, 8 * bytes);
      }
    }
    chunk.put(index, result);
  }
}

// What the Sources of all records share.
struct record_front : run_alone {
  DEBUG_PRINT_DEVICE_FN static void write_front(const message& m, const open_chunk& chunk) {
    if (chunk.first < static_cast<const outgoing_record&>(m).items_start)
      copy_front(static_cast<const outgoing_record&>(m), chunk);
  }
};

// Writes any chunk of a record, so that one thread or many can write it in any order.
template <class Reader> struct record_source : record_front {
  DEBUG_PRINT_DEVICE_FN static void write_rest(const message& m, const open_chunk& chunk) {
    write_items<Reader>(static_cast<const outgoing_record&>(m), chunk);
  }
};

// Leaves the start of the element at d.scanned in d.item.
template <class Reader> DEBUG_PRINT_COLD_FN void read_scanned(outgoing_record& d) {
  machine::keep_in_memory(&d);
  quad item[Reader::max_item_quads] = {};
  Reader cursor;
  cursor.seek(d, d.scanned, false);
  cursor.read(d, item);
  d.item = item[0];
  machine::keep_in_memory(&d);
}

DEBUG_PRINT_COLD_FN bool item_offends(const outgoing_record& d) {
  return channel_of(d).options.trigger.is_offended_by(facts_of(d.header.type), d.item);
}

template <class Reader> DEBUG_PRINT_COLD_FN bool fields_offend(const outgoing_record& d) {
  machine::keep_in_memory(&d);
  quad values[Reader::max_item_quads];
  Reader cursor;
  cursor.seek(d, d.scanned, false);
  cursor.read(d, values);
  machine::keep_in_memory(&d);
  return channel_of(d).options.trigger.is_offended_by(d.texts[element_schema],
                                                      reinterpret_cast<const u8*>(values));
}

// Moves d.scanned on by `step` until it is at an offending element, or past the selected ones.
template <class Reader>
DEBUG_PRINT_DEVICE_FN void find_offender(Reader /*overload*/, outgoing_record& d, u32 step) {
  DEBUG_PRINT_ROLLED
  for (; d.scanned < d.counts.selected; d.scanned += step) {
    if constexpr (Reader::float_fields) {
      if (fields_offend<Reader>(d))
        return;
    } else {
      read_scanned<Reader>(d);
      if (item_offends(d))
        return;
    }
  }
}

} // namespace debug_print::detail
#endif

#endif

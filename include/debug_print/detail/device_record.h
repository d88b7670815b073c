// Turns a tensor into the quads of a record, on the device.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_RECORD_H
#define DEBUG_PRINT_DETAIL_DEVICE_RECORD_H

#include "gate.h"
#include "items.h"

#define DEBUG_PRINT_READ_REGISTER(name)                                                            \
  DEBUG_PRINT_DEVICE_FN u32 name##_x() {                                                           \
    u32 value;                                                                                     \
    asm("mov.u32 %0, %%" #name ".x;" : "=r"(value));                                               \
    return value;                                                                                  \
  }                                                                                                \
  DEBUG_PRINT_DEVICE_FN void read_##name(u32* xyz) {                                               \
    xyz[0] = name##_x();                                                                           \
    asm("mov.u32 %0, %%" #name ".y;" : "=r"(xyz[1]));                                              \
    asm("mov.u32 %0, %%" #name ".z;" : "=r"(xyz[2]));                                              \
  }

namespace debug_print::detail {

DEBUG_PRINT_READ_REGISTER(tid)
DEBUG_PRINT_READ_REGISTER(ntid)
DEBUG_PRINT_READ_REGISTER(ctaid)
DEBUG_PRINT_READ_REGISTER(nctaid)
#undef DEBUG_PRINT_READ_REGISTER

DEBUG_PRINT_DEVICE_FN u32 active_lanes() {
  u32 mask;
  asm volatile("activemask.b32 %0;" : "=r"(mask));
  return mask;
}

DEBUG_PRINT_DEVICE_FN void reconverge(u32 mask) {
  asm volatile("bar.warp.sync %0;" : : "r"(mask) : "memory");
}

DEBUG_PRINT_DEVICE_FN u64 grid_id() {
  u64 id;
  asm("mov.u64 %0, %%gridid;" : "=l"(id));
  return id;
}

DEBUG_PRINT_DEVICE_FN thread_place this_thread(u32 active) {
  u32 thread[3], threads[3], block[3], blocks[3]; // NOLINT(readability-isolate-declaration)
  read_tid(thread);
  read_ntid(threads);
  read_ctaid(block);
  read_nctaid(blocks);
  const u32 linear = (((thread[2] * threads[1]) + thread[1]) * threads[0]) + thread[0];
  return {grid_id(), (u64{(block[2] * blocks[1]) + block[1]} * blocks[0]) + block[0],
          linear,    threads[0] * threads[1] * threads[2],
          blocks[0], (active & ((1U << (linear % 32)) - 1)) == 0};
}

DEBUG_PRINT_DEVICE_FN memory_space space_of(const void* address) {
  u32 space;
  asm("{ .reg .pred p; mov.u32 %0, %2;"
      " isspacep.const p, %1; @p mov.u32 %0, %3;"
      " isspacep.shared p, %1; @p mov.u32 %0, %4;"
      " isspacep.local p, %1; @p mov.u32 %0, %5; }"
      : "=r"(space)
      : "l"(address), "n"(int(memory_space::global)), "n"(int(memory_space::constant)),
        "n"(int(memory_space::shared)), "n"(int(memory_space::registers)));
  return static_cast<memory_space>(space);
}

template <int Rank> struct record_front {
  record_header header;
  axis axes[Rank > 0 ? Rank : 1];
};

// Gives any quad of a record, so that one thread or many can write it in any order. `Reader` has
// item_bytes(), verbatim(), and read(position, among_kept, item).
template <class Reader> struct record_source {
  const record_header& header; // followed by its axes
  const text* texts;
  Reader reader;
  element_counts counts;
  u32 text_start;
  u32 items_start;
  u32 items_end;
  quad_run run = {};

  DEBUG_PRINT_DEVICE_FN record_source(record_header& front, const text* slots, const Reader& items,
                                      const element_counts& selected)
      : header(front), texts(slots), reader(items), counts(selected) {
    u32 text_bytes = 0;
    DEBUG_PRINT_ROLLED
    for (int i = 0; i < text_slots; ++i) {
      front.text_bytes[i] = static_cast<u16>(smaller<u32>(slots[i].size, 0xffff));
      text_bytes += front.text_bytes[i];
    }
    text_start = (sizeof(record_header) + (front.rank * sizeof(axis))) / sizeof(quad);
    items_start = text_start + divide_up<u32>(text_bytes, sizeof(quad));
    items_end = items_start +
                static_cast<u32>(divide_up<u64>(counts.kept * items.item_bytes(), sizeof(quad)));
    if (counts.dense && items.verbatim() && front.address % sizeof(u32) == 0)
      run = {bit_copy<const void*>(front.address), items_start,
             items_start + static_cast<u32>(counts.kept * items.item_bytes() / sizeof(quad))};
  }

  DEBUG_PRINT_DEVICE_FN quad operator()(u32 index) const {
    if (index >= items_start)
      return item_quad(index - items_start);
    if (index >= text_start)
      return text_quad(index - text_start);
    return machine::load_quad(reinterpret_cast<const quad*>(&header) + index);
  }

private:
  DEBUG_PRINT_DEVICE_FN quad text_quad(u32 index) const {
    quad result{};
    u32 offset = index * sizeof(quad);
    int slot = 0;
    DEBUG_PRINT_ROLLED
    for (u32 i = 0; i < sizeof(quad); ++i, ++offset) {
      DEBUG_PRINT_ROLLED
      while (slot < text_slots && offset >= header.text_bytes[slot])
        offset -= header.text_bytes[slot++];
      reinterpret_cast<char*>(&result)[i] = slot < text_slots ? texts[slot].data[offset] : char{};
    }
    return result;
  }

  DEBUG_PRINT_DEVICE_FN quad item_quad(u32 index) const {
    const u32 bytes = reader.item_bytes();
    if (bytes >= sizeof(quad)) {
      const u32 quads = divide_up<u32>(bytes, sizeof(quad));
      quad item[Reader::max_item_quads];
      reader.read(index / quads, true, item);
      return item[index % quads];
    }
    quad result{};
    const u32 count = sizeof(quad) / bytes;
    DEBUG_PRINT_ROLLED
    for (u32 i = 0; i < count; ++i) {
      machine::keep_in_memory(&result);
      const u64 position = (u64{index} * count) + i;
      quad item[Reader::max_item_quads] = {};
      if (position < counts.kept)
        reader.read(position, true, item);
      __builtin_memcpy(__builtin_assume_aligned(reinterpret_cast<u8*>(&result) + (i * bytes),
                                                Reader::item_alignment),
                       item, bytes);
    }
    return result;
  }
};

// The first of the positions first, first + step, ... whose element offends, or else `count`.
template <class Reader>
DEBUG_PRINT_DEVICE_FN u64 find_offender(const trigger& hunt, const Reader& reader, u64 count,
                                        u64 first, u32 step) {
  DEBUG_PRINT_ROLLED
  for (u64 position = first; position < count; position += step) {
    quad item[Reader::max_item_quads] = {};
    reader.read(position, false, item);
    if (hunt.is_offended_by(facts_of(reader.type()), item[0].low))
      return position;
  }
  return count;
}

template <class View> struct view_reader {
  using source = items<View>;
  static constexpr u32 max_item_quads = divide_up<u32>(source::max_item_bytes(), sizeof(quad));

  static constexpr u32 item_alignment =
      source::max_item_bytes() < sizeof(quad) ? source::max_item_bytes() : 1;

  const View& view;
  const axis* axes;

  DEBUG_PRINT_DEVICE_FN u32 item_bytes() const { return source::item_bytes(view); }
  DEBUG_PRINT_DEVICE_FN static constexpr bool verbatim() { return source::verbatim; }
  DEBUG_PRINT_DEVICE_FN dtype type() const { return source::type(view); }

  DEBUG_PRINT_DEVICE_FN void read(u64 position, bool among_kept, void* item) const {
    i64 index[source::rank + 1];
    DEBUG_PRINT_UNROLLED
    for (int i = source::rank - 1; i >= 0; --i) {
      machine::keep_in_memory(axes);
      index[i] = take_index(position, axes[i], among_kept, i == 0);
    }
    source::read(view, index, item);
  }
};

} // namespace debug_print::detail

#endif

// The short way to the ring, for a leader whose record is like one that the host has already had.
//
// One warp alone runs an instruction in about eight cycles, so a record's cost is the length of its
// code. Here nothing is described, and all state is in registers.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_REPEAT_H
#define DEBUG_PRINT_DETAIL_DEVICE_REPEAT_H

#include "message.h"
#include "thread.h"

#ifdef __CUDA_ARCH__
namespace debug_print::detail {

enum class repetition : u8 {
  done,       // the leader's pass is counted, and sent if it is within the limit
  needs_form, // the leader is here, and must send a record_kind::form
  unsuited,
};

// Holds the id of a site or a form once a record has taken it to the host. Whoever sees it there takes a
// later position than that record.
DEBUG_PRINT_DEVICE_FN u64* described_word(u64 id) {
  return &this_channel()->described_sites[id % muted_buckets];
}

// Counts the leader's pass, and takes room for it. Leaves no_room in `position` if nothing is to be sent.
DEBUG_PRINT_DEVICE_FN repetition admit_repeat(channel& ch, const visit& v, u64 form, u32 quads,
                                              u64& position) {
  const auto index = static_cast<u32>(grid_id()) % max_launches;
  launch_slot& launch = ch.slots[index];
  machine::prefetch(&launch.sites[key_of(v) % max_sites]);
  machine::prefetch(&ch.options.limit);
  const u64 expected = machine::peek(&ch.announcements[index].expected);
  const u64 described = machine::peek(described_word(form));
  const bool is_unfiltered = launch.is_unfiltered;
  const bool fits = quads <= ch.records.chunk_quads;
  if (is_muted(ch, launch, v.where) || expected != grid_id() || !is_unfiltered || !fits)
    return repetition::unsuited;
  if (described != form)
    return repetition::needs_form;
  ticket t{};
  t.election = election_of(v);
  if (!admit_leader(ch.options, launch, v, t))
    return repetition::unsuited;
  if (t.launch != nullptr) {
    position = reserve(ch.records, chunk_bytes(quads), !ch.records.drop_when_full);
    if (position == no_room)
      count_drop(ch.records);
  }
  return repetition::done;
}

constexpr u32 repeat_quads = sizeof(repeat_header) / sizeof(quad);

struct open_repeat {
  u64 position; // no_room if there is nothing to write
  repetition result;
};

DEBUG_PRINT_DEVICE_FN repeat_header header_of_repeat(const channel& ch, u64 form, u64 address) {
  return {record_kind::repeat, this_thread(0).block_threads, form,
          ch.slots[static_cast<u32>(grid_id()) % max_launches].plan.label, address};
}

// All of `lanes` call this, for a copy of registers that is padded to one quad.
DEBUG_PRINT_COLD_FN repetition repeat_value(u64 form, u64 site, u32 line, u32 step, moment when,
                                            u32 lanes, const void* value) {
  const bool leads = is_first_thread();
  if (machine::lanes_where(lanes, leads) == 0)
    return repetition::unsuited;
  channel& ch = *this_channel();
  u64 position = no_room;
  repetition result{};
  if (leads)
    result = admit_repeat(ch, {{site, {}, line}, when, step, gather_scope::none, false}, form,
                          repeat_quads + 1, position);
  if (position != no_room) {
    const struct {
      repeat_header header;
      quad value;
    } contents{header_of_repeat(ch, form, 0), machine::load_quad(value)};
    write_sealed(ch.records, position, contents.header.launch.serial, contents);
  }
  return static_cast<repetition>(machine::from_lane(lanes, static_cast<u32>(result), 0));
}

// All of `lanes` call this, for `quads` of elements at the leader's `address` in shared memory. It writes
// what precedes them.
DEBUG_PRINT_COLD_FN open_repeat start_repeat(u64 form, u64 site, u32 line, u32 step, moment when,
                                             u32 lanes, u64 address, u32 quads) {
  const bool leads = is_first_thread();
  const bool is_suited = address % sizeof(u32) == 0 &&
                         space_of(bit_copy<const void*>(address)) == memory_space::shared;
  if (machine::lanes_where(lanes, leads && is_suited) == 0)
    return {no_room, repetition::unsuited};
  channel& ch = *this_channel();
  const quad_range whole{0, repeat_quads + quads};
  u64 position = no_room;
  repetition result{};
  if (leads)
    result = admit_repeat(ch, {{site, {}, line}, when, step, gather_scope::none, false}, form,
                          whole.end, position);
  if (position != no_room) {
    const open_chunk chunk(ch.records, whole, position, 0, 1);
    const repeat_header header = header_of_repeat(ch, form, address);
    DEBUG_PRINT_UNROLLED
    for (u32 i = 0; i < repeat_quads; ++i)
      chunk.put(i, bit_copy<quad>(reinterpret_cast<const u8*>(&header)[i * sizeof(quad)]));
    message m;
    m.start(ch.records, header.launch.serial, whole.end, true);
    label_chunk(m, chunk, position);
  }
  // The helpers see what the leader has written.
  machine::reconverge(lanes);
  return {machine::wide_from_lane(lanes, position, 0),
          static_cast<repetition>(machine::from_lane(lanes, static_cast<u32>(result), 0))};
}

// All of `lanes` call this after start_repeat(). Items::copy writes the elements, from what is at `source`.
template <class Items>
DEBUG_PRINT_COLD_FN void finish_repeat(u64 position, u32 lanes, void* source, u32 quads) {
  const ring& records = this_channel()->records;
  const open_chunk chunk(records, {0, repeat_quads + quads}, position, lanes_below(lanes),
                         __builtin_popcount(lanes));
  Items::copy(chunk, repeat_quads, source, lanes);
  machine::reconverge(lanes);
  if (chunk.rank == 0)
    machine::publish(chunk.header(), records.salt ^ position);
  machine::reconverge(lanes);
}

} // namespace debug_print::detail
#endif

#endif

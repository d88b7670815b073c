// A message, and how its chunks are written into the ring.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_MESSAGE_H
#define DEBUG_PRINT_DETAIL_DEVICE_MESSAGE_H

#include "reserve.h"

namespace debug_print::detail {

constexpr u64 unnamed_message = ~u64{0};

DEBUG_PRINT_FN u32 lanes_below(u32 lanes) {
  return __builtin_popcount(lanes & ((1U << machine::lane()) - 1));
}

// Quads [first, end) of a message.
struct quad_range {
  u32 first;
  u32 end;

  DEBUG_PRINT_FN u32 size() const { return end - first; }
  DEBUG_PRINT_FN u32 clamp(u32 index) const { return index < first ? first : smaller(index, end); }
};

// A message on its way out. Its state is in memory, so that the steps need few registers.
struct message {
  ring* to;
  u64 id; // an unnamed message takes the position of its first chunk
  u32 launch;
  u32 total_quads;
  bool is_record;  // else a marker's report, which always waits, and is not counted if it is lost
  bool is_shared;  // the other lanes of the warp could write all that follows its front
  u16 front_quads; // see chunk_header
  quad_range run;  // lies at `run_address` just as it is to be sent; the front precedes it
  u64 run_address;
  quad_range chunk; // that a grid's team is to write at `position`
  u64 position;

  DEBUG_PRINT_FN void start(ring& r, u32 in_launch, u32 quads, bool as_record) {
    to = &r;
    id = unnamed_message;
    launch = in_launch;
    total_quads = quads;
    is_record = as_record;
    is_shared = false;
    front_quads = 0;
    set_run(0, 0, 0);
  }

  DEBUG_PRINT_FN void set_run(u32 first, u32 quads, u64 address) {
    run = {first, first + quads};
    run_address = address;
  }
};

// A chunk that has its room, as one of the lanes that write it sees it.
struct open_chunk : quad_range {
  u8* bytes; // of the ring, which is at most 4 GiB
  u32 mask;
  u32 origin; // where the message's first quad would be
  u32 rank;   // among the writers
  u32 writers;

  DEBUG_PRINT_FN open_chunk(const ring& r, quad_range part, u64 position, u32 own_rank, u32 lanes)
      : quad_range(part), bytes(r.bytes), mask(static_cast<u32>(r.capacity - 1)),
        origin(static_cast<u32>(position + sizeof(chunk_header) - (part.first * sizeof(quad)))),
        rank(own_rank), writers(lanes) {}

  DEBUG_PRINT_FN open_chunk alone() const {
    open_chunk result = *this;
    result.rank = 0;
    result.writers = 1;
    return result;
  }

  DEBUG_PRINT_FN u32 offset_of(u32 index) const {
    return (origin + (index * u32{sizeof(quad)})) & mask;
  }

  DEBUG_PRINT_FN void put(u32 index, quad value) const {
    machine::store_quad(bytes + offset_of(index), value);
  }

  DEBUG_PRINT_FN u64* header() const {
    return reinterpret_cast<u64*>(bytes + offset_of(first - (sizeof(chunk_header) / sizeof(quad))));
  }
};

// Writes this lane's share of the quads from `i` to `end`. Its first lies at `from`.
DEBUG_PRINT_FN void copy_quads(const open_chunk& chunk, u32 i, u32 end, const quad* from) {
  // A writer is bound by the latency of its loads, so it has two under way.
  if (reinterpret_cast<u64>(from) % sizeof(quad) == 0) {
    DEBUG_PRINT_ROLLED
    for (; i + chunk.writers < end; i += 2 * chunk.writers, from += u64{2} * chunk.writers) {
      const quad pair[] = {machine::load_quad(from), machine::load_quad(from + chunk.writers)};
      chunk.put(i, pair[0]);
      chunk.put(i + chunk.writers, pair[1]);
    }
  }
  DEBUG_PRINT_ROLLED
  for (; i < end; i += chunk.writers, from += chunk.writers)
    chunk.put(i, machine::load_words(from));
}

// Writes the part of the chunk that is in the message's run.
DEBUG_PRINT_COLD_FN void copy_run(const message& m, const open_chunk& whole) {
  machine::keep_in_memory(&m);
  const open_chunk chunk = whole;
  const u32 first = chunk.clamp(m.run.first);
  const u32 end = chunk.clamp(m.run.end);
  // A warp's stores cover whole 128-byte lines, which is what the bus is fast at.
  const u32 head = chunk.writers == 32 ? (0 - chunk.offset_of(first)) / sizeof(quad) % 8 : 0;
  const u32 start = first + chunk.rank;
  if (start >= end)
    return;
  const auto* from = bit_copy<const quad*>(m.run_address) + (start - m.run.first);
  if (chunk.rank < head)
    chunk.put(start, machine::load_words(from));
  copy_quads(chunk, start + head, end, from + head);
}

// The second quad of a chunk_header.
DEBUG_PRINT_FN quad label_of(quad_range chunk, u16 front_quads, u32 total_quads, u32 launch) {
  return {chunk.first | (u64{chunk.size()} << 32) | (u64{front_quads} << 48),
          total_quads | (u64{launch} << 32)};
}

// All of the chunk's header but its stamp, from one lane.
DEBUG_PRINT_FN void label_chunk(message& m, const open_chunk& chunk, u64 position) {
  if (m.id == unnamed_message)
    m.id = position;
  machine::store(chunk.header() + 1, m.id);
  machine::store_quad(chunk.header() + 2, label_of(chunk, m.front_quads, m.total_quads, m.launch));
}

// Writes a whole message as one sealed chunk.
template <class Message>
DEBUG_PRINT_FN void write_sealed(const ring& r, u64 position, u32 launch, const Message& contents) {
  constexpr u32 quads = sizeof(Message) / sizeof(quad);
  static_assert(quads <= max_sealed_quads);
  const open_chunk chunk(r, {0, quads}, position, 0, 1);
  const u64 stamp = r.salt ^ position ^ is_sealed;
  const quad label = label_of(chunk, 0, quads, launch);
  machine::store_quad(chunk.header() + 2, label);
  u64 seal = add_to_seal(stamp, label);
  DEBUG_PRINT_UNROLLED
  for (u32 i = 0; i < quads; ++i) {
    const auto part = bit_copy<quad>(reinterpret_cast<const u8*>(&contents)[i * sizeof(quad)]);
    chunk.put(i, part);
    seal = add_to_seal(seal, part);
  }
  machine::store_quad(chunk.header(), {stamp, seal});
}

// The host counts a record that has its first chunk and lacks another.
DEBUG_PRINT_FN void give_up(const message& m, quad_range chunk) {
  if (m.is_record && chunk.first == 0)
    count_drop(*m.to);
}

// A Source writes the quads of a chunk that come before the run, and those after it. lend() gives the
// other lanes what they need for the latter. This one is for a message that is all run.
struct run_alone {
  DEBUG_PRINT_FN static void write_front(const message& /*m*/, const open_chunk& /*chunk*/) {}
  DEBUG_PRINT_FN static void write_rest(const message& /*m*/, const open_chunk& /*chunk*/) {}
  DEBUG_PRINT_FN static void lend(message& /*m*/, u32 /*lanes*/, u32 /*owner*/) {}
};

// Writes m.chunk at m.position, with all the lanes of a grid's team, each of which has the message.
template <class Team, class Source> DEBUG_PRINT_COLD_FN void write_chunk(message& m) {
  machine::keep_in_memory(&m);
  if (m.position == no_room) {
    if (Team::lane() == 0)
      give_up(m, m.chunk);
    return;
  }
  const open_chunk chunk(*m.to, m.chunk, m.position, Team::lane(), Team::lanes());
  Source::write_front(m, chunk);
  Source::write_rest(m, chunk);
  copy_run(m, chunk);
  if (chunk.rank == 0)
    label_chunk(m, chunk, m.position);
  Team::meet();
  if (chunk.rank == 0)
    machine::publish(chunk.header(), m.to->salt ^ m.position);
}

} // namespace debug_print::detail

#endif

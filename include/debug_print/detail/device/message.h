// Writes a message into the ring, chunk by chunk.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_MESSAGE_H
#define DEBUG_PRINT_DETAIL_DEVICE_MESSAGE_H

#include "reserve.h"

namespace debug_print::detail {

constexpr u64 unnamed_message = ~u64{0};
constexpr u64 not_yet = no_room - 1; // as a position: other lanes of the warp go first

// Quads [first, end) of a message.
struct quad_range {
  u32 first;
  u32 end;

  DEBUG_PRINT_FN u32 size() const { return end - first; }
  DEBUG_PRINT_FN u32 clamp(u32 index) const { return index < first ? first : smaller(index, end); }
};

// A message on its way out. The steps below keep all their state here, in memory, and so need few
// registers.
struct message {
  ring* to;
  u64 id; // an unnamed message takes the position of its first chunk
  u32 launch;
  u32 total_quads;
  bool is_record;  // else a marker's report, which always waits, and is not counted if it is lost
  u16 front_quads; // see chunk_header
  u32 peers;       // the lanes that write chunks at the same time
  quad_range run;  // lies at `run_address` just as it is to be sent
  u64 run_address;
  quad_range chunk; // is being written at `position`
  u64 position;

  DEBUG_PRINT_FN void start(ring& r, u32 in_launch, u32 quads, bool as_record) {
    to = &r;
    id = unnamed_message;
    launch = in_launch;
    total_quads = quads;
    is_record = as_record;
    front_quads = 0;
    set_run(0, 0, 0);
  }

  DEBUG_PRINT_FN void set_run(u32 first, u32 quads, u64 address) {
    run = {first, first + quads};
    run_address = address;
  }

  // Where a quad of the chunk goes, as an offset in the ring, which is at most 4 GiB.
  DEBUG_PRINT_FN u32 offset_of(u32 index) const {
    return static_cast<u32>(position + sizeof(chunk_header) +
                            ((index - chunk.first) * sizeof(quad))) &
           static_cast<u32>(to->capacity - 1);
  }

  DEBUG_PRINT_FN void put(u32 index, quad value) const {
    machine::store_quad(to->bytes + offset_of(index), value);
  }
};

// A record's writers form teams, each of which writes whole chunks. This is the team of one thread;
// grid_dump.h has the other kind.
struct solo {
  DEBUG_PRINT_FN static constexpr u32 lane() { return 0; }
  DEBUG_PRINT_FN static constexpr u32 lanes() { return 1; }
  DEBUG_PRINT_FN static void meet() {}
};

// Takes room for the chunks of m.peers at once, or of as many as surely fit. A lane that had room
// could otherwise be held by its warp for one that waits, while the reader waits for its chunk.
DEBUG_PRINT_COLD_FN void open_chunks(message& m) {
  machine::keep_in_memory(&m);
  const bool must_wait = !(m.to->drop_when_full && m.is_record && m.chunk.first == 0);
  const u32 own = chunk_bytes(m.chunk.size()) | (must_wait ? 1 : 0);
  u32 total = 0; // the lowest bit says whether any must wait
  m.position = not_yet;
  DEBUG_PRINT_ROLLED
  for (u32 rest = m.peers; rest != 0; rest &= rest - 1) {
    const u32 other = machine::from_lane(m.peers, own, machine::first_of(rest));
    if (total != 0 && total + other > m.to->capacity / 2)
      break;
    if (machine::first_of(rest) == machine::lane())
      m.position = total & ~1U;
    total = (total + (other & ~1U)) | (other & 1);
  }
  u64 start = no_room;
  if (machine::lane() == machine::first_of(m.peers))
    start = reserve(*m.to, total & ~1U, (total & 1) != 0);
  machine::keep_in_memory(&m);
  start = machine::wide_from_lane(m.peers, start, machine::first_of(m.peers));
  if (m.position != not_yet)
    m.position = start == no_room ? no_room : start + m.position;
}

// Writes the part of the chunk that is in `range`, whose first quad is at `address`.
template <class Team>
DEBUG_PRINT_COLD_FN void copy_quads(const message& m, quad_range range, u64 address) {
  machine::keep_in_memory(&m);
  const u32 first = m.chunk.clamp(range.first);
  auto count = static_cast<int>(m.chunk.clamp(range.end) - first);
  if (count <= 0)
    return;
  const auto* from = bit_copy<const quad*>(address) + (first - range.first);
  u32 offset = m.offset_of(first);
  u8* const bytes = m.to->bytes;
  const auto mask = static_cast<u32>(m.to->capacity - 1);
  // A lone thread is bound by the latency of its instructions, so its usual loop has few.
  if (Team::lanes() == 1 && address % sizeof(quad) == 0 && mask - offset >= count * sizeof(quad)) {
    auto* to = reinterpret_cast<quad*>(bytes + offset);
    DEBUG_PRINT_ROLLED
    for (; count >= 2; count -= 2, from += 2, to += 2) {
      const quad pair[] = {machine::load_aligned_quad(from), machine::load_aligned_quad(from + 1)};
      machine::store_quad(to, pair[0]);
      machine::store_quad(to + 1, pair[1]);
    }
    if (count != 0)
      machine::store_quad(to, machine::load_aligned_quad(from));
    return;
  }
  // A team's stores cover whole 128-byte lines, which is what the bus is fast at.
  const u32 skew = Team::lanes() == 1 ? 0 : offset / sizeof(quad) % 8;
  const auto step = static_cast<int>(Team::lanes());
  DEBUG_PRINT_ROLLED
  for (auto i = static_cast<int>(Team::lane() - skew); i < count; i += step)
    if (i >= 0)
      machine::store_quad(bytes + ((offset + (static_cast<u32>(i) * sizeof(quad))) & mask),
                          machine::load_quad(from + i));
}

template <class Team> DEBUG_PRINT_COLD_FN void seal_chunk(message& m) {
  machine::keep_in_memory(&m);
  auto* header = reinterpret_cast<u64*>(m.to->bytes + (m.position & (m.to->capacity - 1)));
  if (m.id == unnamed_message)
    m.id = m.position;
  if (Team::lane() == 0) {
    machine::store(header + 1, m.id);
    machine::store_quad(header + 2,
                        {m.chunk.first | (u64{m.chunk.size()} << 32) | (u64{m.front_quads} << 48),
                         m.total_quads | (u64{m.launch} << 32)});
  }
  const u64 stamp = m.to->salt ^ m.position;
  // Every lane's part of the chunk reaches the host before the stamp does.
  machine::fence();
  Team::meet();
  if (Team::lane() == 0)
    machine::store(header, stamp);
}

// A Source writes the quads of a chunk that are not in the run. This is for a message with none.
struct run_alone {
  template <class Team> DEBUG_PRINT_FN static void write(message& /*m*/) {}
};

// Once m.position is known.
template <class Team, class Source> DEBUG_PRINT_FN void write_chunk(message& m) {
  // The host counts a record that has its first chunk and lacks another.
  if (m.position == no_room && m.is_record && m.chunk.first == 0 && Team::lane() == 0)
    count_drop(*m.to);
  if (m.position >= not_yet)
    return;
  Source::template write<Team>(m);
  copy_quads<Team>(m, m.run, m.run_address);
  seal_chunk<Team>(m);
}

// Writes a whole message from one thread. False if there was no room in time.
template <class Source = run_alone> DEBUG_PRINT_FN bool send(message& m) {
  DEBUG_PRINT_ROLLED
  for (m.chunk.first = 0; m.chunk.first < m.total_quads;) {
    // A record has at most 2^31 quads, so this cannot wrap.
    m.chunk.end = smaller(m.chunk.first + m.to->chunk_quads, m.total_quads);
    m.peers = machine::active_lanes();
    open_chunks(m);
    write_chunk<solo, Source>(m);
    // No lane starts to wait for more room while another still holds some.
    machine::reconverge(m.peers);
    if (m.position == no_room)
      return false;
    if (m.position != not_yet)
      m.chunk.first = m.chunk.end;
  }
  return true;
}

} // namespace debug_print::detail

#endif

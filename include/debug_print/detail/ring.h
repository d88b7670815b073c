// The producers' end of the ring: many threads write chunks into host memory, one host thread reads
// them in order. docs/design.md describes the protocol, and when it waits.
#ifndef DEBUG_PRINT_DETAIL_RING_H
#define DEBUG_PRINT_DETAIL_RING_H

#include "machine.h"

namespace debug_print::detail {

constexpr u32 cell_bytes = 64; // chunks start at multiples of this
constexpr u32 block_quads = 64;
constexpr u64 no_room = ~u64{0};

// Precedes each part of a record. The stamp is written last, and says that the chunk is complete.
struct alignas(16) chunk_header {
  u64 stamp;   // salt ^ position, which neither stale nor user data matches
  u64 message; // shared by the chunks of one record
  u32 first_quad;
  u16 quads;
  // Where the elements start, if they are cut into chunks at multiples of block_quads; else zero.
  u16 front_quads;
  u32 total_quads;
  u32 launch;
};

// In host memory. A word has writers on one side only, since the bus has no shared atomics.
struct mailbox {
  alignas(64) u64 tail;    // host: everything before this position is free again
  u64 pulse;               // host: changes while the reader makes progress of any kind
  alignas(64) u64 horizon; // device: the records of finished launches lie before this position
  u64 dropped;             // device: exact after each launch, else a lower bound
  u64 unseen_launch;       // device: a site ran in a launch that was not announced
};

// In device memory. Positions count bytes and never wrap.
struct ring {
  unsigned char* bytes;
  u64 capacity; // a power of two
  mailbox* host;
  u64 salt;
  u64 patience;    // nanoseconds without progress before a producer gives up
  u32 chunk_quads; // the most in a chunk; block_quads times a power of two
  bool drop_when_full;

  alignas(128) u64 claimed; // the head, and claims that are about to succeed or be withdrawn
  u64 head;
  alignas(128) u64 tail; // copies of the mailbox's words
  u64 pulse;
  u64 next_poll;
  u64 stalled; // 1 + the pulse at which a producer gave up; the others then need not wait
  u64 dropped;
};

DEBUG_PRINT_FN constexpr u32 chunk_bytes(u32 quads) {
  return divide_up<u32>(sizeof(chunk_header) + (quads * sizeof(quad)), cell_bytes) * cell_bytes;
}

// Room is claimed before a position is taken, so a producer that gives up leaves no hole.
DEBUG_PRINT_FN u64 reserve(ring& r, u32 bytes, bool may_wait) {
  u32 pulse = 0;
  u32 since = 0;
  constexpr u32 first_nap = 256;
  u32 nap = first_nap;
  DEBUG_PRINT_ROLLED
  for (;;) {
    const u64 tail = machine::load(&r.tail);
    const u64 last_start = tail + r.capacity - bytes;
    if (machine::load(&r.claimed) <= last_start) {
      if (machine::add(&r.claimed, bytes) <= last_start)
        return machine::add(&r.head, bytes);
      machine::add(&r.claimed, u64{0} - bytes);
    }

    // Reads across the bus are rationed, or waiting threads would starve the writing ones.
    const u64 now = machine::nanoseconds();
    if (now >= machine::load(&r.next_poll)) {
      machine::store(&r.next_poll, now + 4000);
      machine::raise_to(&r.tail, machine::load(&r.host->tail));
      machine::raise_to(&r.pulse, machine::load(&r.host->pulse));
      if (machine::load(&r.tail) != tail)
        continue;
    }
    const auto ticks = static_cast<u32>(now >> 10);
    const u64 latest = machine::load(&r.pulse);
    if (!may_wait || machine::load(&r.stalled) == latest + 1)
      return no_room;
    if (static_cast<u32>(latest) != pulse || nap == first_nap) {
      pulse = static_cast<u32>(latest);
      since = ticks;
    } else if (ticks - since > r.patience >> 10) {
      machine::store(&r.stalled, latest + 1);
      return no_room;
    }
    machine::pause(nap);
    nap = smaller<u32>(2 * nap, 1U << 18);
  }
}

DEBUG_PRINT_FN void count_drop(ring& r) {
  // The end of the launch publishes the total. This is for a launch that faults first.
  const u64 dropped = machine::add(&r.dropped, 1) + 1;
  if ((dropped & (dropped - 1)) == 0)
    machine::raise_to(&r.host->dropped, dropped);
}

// A record's writers form teams, each of which writes whole chunks. This is the team of one thread;
// grid_dump.h has the other kind.
struct solo {
  DEBUG_PRINT_FN static constexpr u32 lane() { return 0; }
  DEBUG_PRINT_FN static constexpr u32 lanes() { return 1; }
  DEBUG_PRINT_FN static u64 share(u64 value) { return value; }
  DEBUG_PRINT_FN static void meet() {}
};

constexpr u64 unnamed_message = ~u64{0};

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
  bool droppable;
  u16 front_quads; // see chunk_header
  quad_range run;  // lies at `run_address` just as it is to be sent
  u64 run_address;
  quad_range chunk; // is being written at `position`
  u64 position;
  u32 next;  // counts the chunk's quads outside the run
  u32 index; // of the quad that is being made
  quad made;

  DEBUG_PRINT_FN void start(ring& r, u32 in_launch, u32 quads, bool may_drop) {
    to = &r;
    id = unnamed_message;
    launch = in_launch;
    total_quads = quads;
    droppable = may_drop;
    front_quads = 0;
    set_run(0, 0, 0);
  }

  DEBUG_PRINT_FN void set_run(u32 first, u32 quads, u64 address) {
    run = {first, first + quads};
    run_address = address;
  }
};

// A ring is at most 4 GiB.
DEBUG_PRINT_FN u8* place_in(const ring& r, u32 position) {
  return r.bytes + (position & static_cast<u32>(r.capacity - 1));
}

DEBUG_PRINT_FN u32 position_of(const message& m, u32 index) {
  return static_cast<u32>(m.position) + sizeof(chunk_header) +
         ((index - m.chunk.first) * sizeof(quad));
}

// False if there was no room in time.
template <class Team> DEBUG_PRINT_COLD_FN bool open_chunk(message& m) {
  machine::keep_in_memory(&m);
  ring& r = *m.to;
  u64 position = no_room;
  if (Team::lane() == 0) {
    const bool may_wait = !(r.drop_when_full && m.droppable && m.chunk.first == 0);
    position = reserve(r, chunk_bytes(m.chunk.size()), may_wait);
    // The host counts a record that has its first chunk and lacks another.
    if (position == no_room && m.chunk.first == 0)
      count_drop(r);
  }
  m.position = Team::share(position);
  if (m.id == unnamed_message)
    m.id = m.position;
  return m.position != no_room;
}

template <class Team>
DEBUG_PRINT_COLD_FN void copy_run(const message& m) {
  machine::keep_in_memory(&m);
  const ring& r = *m.to;
  const u32 first = m.chunk.clamp(m.run.first);
  const auto count = static_cast<int>(m.chunk.clamp(m.run.end) - first);
  const u64 from = m.run_address + (u64{first - m.run.first} * sizeof(quad));
  const u32 position = position_of(m, first);
  u8* const bytes = r.bytes;
  const auto mask = static_cast<u32>(r.capacity - 1);
  // A team's stores cover whole 128-byte lines, which is what the bus is fast at.
  const u32 skew = Team::lanes() == 1 ? 0 : position / sizeof(quad) % 8;
  const auto step = static_cast<int>(Team::lanes());
  DEBUG_PRINT_ROLLED
  for (auto i = static_cast<int>(Team::lane() - skew); i < count; i += step)
    if (const u32 offset = static_cast<u32>(i) * sizeof(quad); i >= 0)
      machine::store_quad(bytes + ((position + offset) & mask),
                          machine::load_quad(bit_copy<const void*>(from + offset)));
}

// Writes the chunk's quads that are not in the run, each of which Source::make leaves in m.made.
template <class Team, class Source> DEBUG_PRINT_FN void fill_chunk(message& m) {
  DEBUG_PRINT_ROLLED
  for (m.next = m.chunk.first + Team::lane();; m.next += Team::lanes()) {
    const u32 gap = m.chunk.clamp(m.run.first);
    m.index = m.next < gap ? m.next : m.next + m.chunk.clamp(m.run.end) - gap;
    if (m.index >= m.chunk.end)
      break;
    Source::make(m);
    machine::keep_in_memory(&m);
    machine::store_quad(place_in(*m.to, position_of(m, m.index)), m.made);
  }
}

template <class Team>
DEBUG_PRINT_COLD_FN void seal_chunk(const message& m) {
  machine::keep_in_memory(&m);
  const ring& r = *m.to;
  auto* header = reinterpret_cast<u64*>(place_in(r, static_cast<u32>(m.position)));
  if (Team::lane() == 0) {
    machine::store(header + 1, m.id);
    machine::store_quad(header + 2,
                        {m.chunk.first | (u64{m.chunk.size()} << 32) | (u64{m.front_quads} << 48),
                         m.total_quads | (u64{m.launch} << 32)});
  }
  // Every lane's part of the chunk reaches the host before the stamp does.
  machine::fence();
  Team::meet();
  if (Team::lane() == 0)
    machine::store(header, r.salt ^ m.position);
}

// The source of a message that lies wholly in its run.
struct run_alone {
  DEBUG_PRINT_FN static void make(message& /*m*/) {}
};

// Writes m.chunk. False if there was no room in time.
template <class Team, class Source = run_alone> DEBUG_PRINT_FN bool send_chunk(message& m) {
  if (!open_chunk<Team>(m))
    return false;
  copy_run<Team>(m);
  fill_chunk<Team, Source>(m);
  seal_chunk<Team>(m);
  return true;
}

// Writes a whole message from one thread.
template <class Source = run_alone> DEBUG_PRINT_FN bool send(message& m) {
  DEBUG_PRINT_ROLLED
  for (m.chunk.end = 0; m.chunk.end < m.total_quads;) {
    // A record has at most 2^31 quads, so this cannot wrap.
    m.chunk = {m.chunk.end, smaller(m.chunk.end + m.to->chunk_quads, m.total_quads)};
    if (!send_chunk<solo, Source>(m))
      return false;
  }
  return true;
}

} // namespace debug_print::detail

#endif

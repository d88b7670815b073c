// The producers' end of the ring: many threads write chunks into host memory, one host thread reads
// them in order. docs/design.md describes the protocol, and when it waits.
#ifndef DEBUG_PRINT_DETAIL_RING_H
#define DEBUG_PRINT_DETAIL_RING_H

#include "machine.h"

namespace debug_print::detail {

constexpr u32 cell_bytes = 64; // chunks start at multiples of this
constexpr u64 no_room = ~u64{0};

// Precedes each part of a record. The stamp is written last, and says that the chunk is complete.
struct alignas(16) chunk_header {
  u64 stamp;   // salt ^ position, which neither stale nor user data matches
  u64 message; // shared by the chunks of one record
  u32 first_quad;
  u32 quads;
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
  u64 patience; // nanoseconds without progress before a producer gives up
  u32 chunk_quads;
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
  static constexpr u32 lane = 0;
  static constexpr u32 lanes = 1;
  DEBUG_PRINT_FN static u64 share(u64 value) { return value; }
  DEBUG_PRINT_FN static void meet() {}
};

constexpr u64 unnamed_message = ~u64{0};

struct message {
  u64 id; // an unnamed message takes the position of its first chunk
  u32 launch;
  u32 total_quads;
  bool droppable;
};

// Writes quads [first, first + count) of a message. False if there was no room in time.
template <class Team, class Source>
DEBUG_PRINT_FN bool send_chunk(ring& r, const Team& team, message& m, u32 first, u32 count,
                               const Source& quad_at) {
  u64 position = no_room;
  if (team.lane == 0) {
    const bool may_wait = !(r.drop_when_full && m.droppable && first == 0);
    position = reserve(r, chunk_bytes(count), may_wait);
    // The host counts a record that has its first chunk and lacks another.
    if (position == no_room && first == 0)
      count_drop(r);
  }
  position = team.share(position);
  if (position == no_room)
    return false;
  if (m.id == unnamed_message)
    m.id = position;

  // A ring is at most 4 GiB.
  const auto at = [&](u32 offset) {
    return r.bytes + ((static_cast<u32>(position) + offset) & static_cast<u32>(r.capacity - 1));
  };
  DEBUG_PRINT_ROLLED
  for (u32 i = team.lane; i < count; i += team.lanes) {
    const quad value = quad_at(first + i);
    machine::store_quad(at(sizeof(chunk_header) + (i * sizeof(quad))), value);
  }
  auto* header = reinterpret_cast<u64*>(at(0));
  if (team.lane == 0) {
    machine::store(header + 1, m.id);
    machine::store_quad(header + 2,
                        {first | (u64{count} << 32), m.total_quads | (u64{m.launch} << 32)});
  }
  // Every lane's part of the chunk reaches the host before the stamp does.
  machine::fence();
  team.meet();
  if (team.lane == 0)
    machine::store(header, r.salt ^ position);
  return true;
}

// Writes every `teams`-th chunk of quads [0, count), starting with chunk `index`.
template <class Team, class Source>
DEBUG_PRINT_FN bool send(ring& r, const Team& team, message& m, u32 count, const Source& quad_at,
                         u32 index = 0, u32 teams = 1) {
  // A record has at most 2^31 quads, so this cannot wrap.
  DEBUG_PRINT_ROLLED
  for (u32 first = index * r.chunk_quads; first < count; first += teams * r.chunk_quads)
    if (!send_chunk(r, team, m, first, smaller(r.chunk_quads, count - first), quad_at))
      return false;
  return true;
}

} // namespace debug_print::detail

#endif

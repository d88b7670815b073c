// The ring, and how room in it is taken: many threads write chunks into host memory, and one host
// thread reads them in order. docs/design.md describes the protocol, and when it waits.
#ifndef DEBUG_PRINT_DETAIL_ABI_RING_H
#define DEBUG_PRINT_DETAIL_ABI_RING_H

#include "../device/machine.h"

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
  u64 lost_report;         // device: a marker found no room for its report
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

} // namespace debug_print::detail

#endif

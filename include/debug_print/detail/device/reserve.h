// How a producer takes room in the ring. docs/design.md describes the protocol, and when it waits.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_RESERVE_H
#define DEBUG_PRINT_DETAIL_DEVICE_RESERVE_H

#include "../abi/ring.h"
#include "machine.h"

namespace debug_print::detail {

constexpr u64 not_yet = no_room - 1; // as a position: there may be room later

// In nanoseconds: between looks at the mailbox, and until another thread may take a look over.
constexpr u64 poll_interval = 4000;
constexpr u64 longest_poll = 10'000'000;

// A producer's wait for room for one chunk.
struct room_wait {
  u32 pulse = 0;
  u32 since = 0; // the start of this half of its patience; zero before the first look
  u32 nap = 256;
  bool has_tried = false;
  bool is_in_second_half = false;

  DEBUG_PRINT_FN void sleep() {
    machine::pause(nap);
    nap = smaller<u32>(2 * nap, 1U << 18);
  }
};

// A position, not_yet or no_room. Room is claimed before a position is taken, so a producer that
// gives up leaves no hole.
DEBUG_PRINT_FN u64 try_reserve(ring& r, u32 bytes, bool may_wait, room_wait& wait) {
  // A first try nearly always finds room, so its claim does not wait for this load.
  const u64 tail = machine::load(&r.tail);
  const u64 room = r.capacity - bytes;
  if (!wait.has_tried || machine::load(&r.claimed) <= tail + room) {
    if (machine::add(&r.claimed, bytes) <= tail + room)
      return machine::add(&r.head, bytes);
    machine::add(&r.claimed, u64{0} - bytes);
  }
  wait.has_tried = true;

  // One thread at a time reads across the bus. Sleepers wake in thousands at once, and their reads
  // would hold up the writing threads for milliseconds.
  const u64 now = machine::nanoseconds();
  if (const u64 due = machine::load(&r.next_poll);
      now >= due && machine::claim(&r.next_poll, now + longest_poll, due) == due) {
    machine::raise_to(&r.tail, machine::load(&r.host->tail));
    machine::raise_to(&r.pulse, machine::load(&r.host->pulse));
    const bool has_moved = machine::load(&r.tail) != tail;
    machine::store(&r.next_poll, machine::nanoseconds() + poll_interval);
    if (has_moved)
      return not_yet;
    if (may_wait && machine::load(&r.stalled) != machine::load(&r.pulse) + 1)
      machine::store(&r.host->last_wait, now);
  }
  const auto ticks = static_cast<u32>(now >> 10);
  const u64 latest = machine::load(&r.pulse);
  if (!may_wait || machine::load(&r.stalled) == latest + 1)
    return no_room;
  // A pause of the whole context, as under a debugger, uses up only one half.
  const bool is_alive = static_cast<u32>(latest) != wait.pulse || wait.since == 0;
  if (!is_alive && ticks - wait.since <= r.patience >> 11)
    return not_yet;
  if (!is_alive && wait.is_in_second_half) {
    machine::store(&r.stalled, latest + 1);
    return no_room;
  }
  wait.is_in_second_half = !is_alive;
  wait.pulse = static_cast<u32>(latest);
  wait.since = ticks;
  return not_yet;
}

// A position or no_room.
DEBUG_PRINT_FN u64 reserve(ring& r, u32 bytes, bool may_wait) {
  room_wait wait;
  DEBUG_PRINT_ROLLED
  for (;; wait.sleep())
    if (const u64 position = try_reserve(r, bytes, may_wait, wait); position != not_yet)
      return position;
}

DEBUG_PRINT_FN void count_drop(ring& r) {
  // The end of the launch publishes the total. This is for a launch that faults first.
  const u64 dropped = machine::add(&r.dropped, 1) + 1;
  if ((dropped & (dropped - 1)) == 0)
    machine::raise_to(&r.host->dropped, dropped);
}

} // namespace debug_print::detail

#endif

// Sends the messages of the lanes that have come to a site together.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_WARP_SEND_H
#define DEBUG_PRINT_DETAIL_DEVICE_WARP_SEND_H

#include "message.h"

namespace debug_print::detail {

// Gives all of `lanes` the owner's copy of an object.
DEBUG_PRINT_FN void lend_quads(void* object, u32 count, u32 lanes, u32 owner) {
  machine::keep_in_memory(object);
  DEBUG_PRINT_ROLLED
  for (u32 i = 0; i < count; ++i) {
    quad& part = static_cast<quad*>(object)[i];
    part = {machine::wide_from_lane(lanes, part.low, owner),
            machine::wide_from_lane(lanes, part.high, owner)};
  }
  machine::keep_in_memory(object);
}

struct shared_room {
  u32 takers;   // the lanes that it is for
  u64 position; // of this lane's chunk; or not_yet or no_room, in all lanes alike
};

// One try for room, for the last of `lanes` that asks for any bytes, as one must, and for all that ask alike. A warp
// that sends many records then competes as one. If `is_helped`, all get the one asker's position.
DEBUG_PRINT_FN shared_room reserve_together(ring& r, u32 lanes, u32 bytes, bool may_wait,
                                            bool is_helped, room_wait& wait) {
  const u32 asking = machine::lanes_where(lanes, bytes != 0);
  const u32 speaker = machine::last_of(asking);
  u32 takers = 1U << speaker;
  if (asking != takers) {
    const u32 request = bytes | u32{may_wait};
    const bool is_alike = request == machine::from_lane(lanes, request, speaker);
    takers |= machine::lanes_where(lanes, is_alike && bytes <= r.capacity / 64);
  }
  u64 position = 0;
  if (machine::lane() == speaker)
    position = try_reserve(r, bytes * __builtin_popcount(takers), may_wait, wait);
  position = machine::wide_from_lane(lanes, position, speaker);
  return {takers,
          position + (position < not_yet && !is_helped ? u64{bytes} * lanes_below(takers) : 0)};
}

// All of `lanes` call this. One with nothing to send has a message with a ring and no quads, and helps
// if just one other sends. False in a lane whose message found no room in time.
//
// The lanes take the same warp-wide steps whatever each has to do, and none sleeps while another holds
// an unfinished chunk. The reader could otherwise wait for a lane that its warp holds back.
template <class Source> DEBUG_PRINT_FN bool send_together(message& m, u32 lanes) {
  const bool sends = m.total_quads != 0;
  const u32 senders = machine::lanes_where(lanes, sends);
  if (senders == 0)
    return true;
  const bool is_helped =
      (senders & (senders - 1)) == 0 && machine::lanes_where(lanes, sends && m.is_shared) != 0;
  if (is_helped) {
    const u32 owner = machine::last_of(senders);
    m.total_quads = machine::from_lane(lanes, m.total_quads, owner);
    m.run = {machine::from_lane(lanes, m.run.first, owner),
             machine::from_lane(lanes, m.run.end, owner)};
    m.run_address = machine::wide_from_lane(lanes, m.run_address, owner);
    if (m.run.size() == 0)
      Source::lend(m, lanes, owner);
    // The helpers see what the owner has written.
    machine::reconverge(lanes);
  }

  bool is_whole = true;
  room_wait wait;
  DEBUG_PRINT_ROLLED
  for (u32 first = 0;;) {
    machine::keep_in_memory(&m);
    // A record has at most 2^31 quads, so this cannot wrap.
    const quad_range part{first, smaller(first + m.to->chunk_quads, m.total_quads)};
    const bool may_wait = !(m.to->drop_when_full && m.is_record && first == 0);
    const shared_room room =
        reserve_together(*m.to, lanes, sends && part.size() != 0 ? chunk_bytes(part.size()) : 0,
                         may_wait, is_helped, wait);
    const bool takes_part = is_helped || (room.takers >> machine::lane() & 1) != 0;
    const u64 position = takes_part ? room.position : not_yet;
    const u32 team = is_helped ? lanes : 1U << machine::lane();
    const open_chunk chunk(*m.to, part, position, lanes_below(team), __builtin_popcount(team));
    if (position < not_yet) {
      if (m.run.size() != 0)
        copy_run(m, chunk);
      // What a run leaves over is less than a quad.
      if (m.run.end < part.end && (sends || m.run.size() == 0))
        Source::write_rest(m, m.run.size() == 0 ? chunk : chunk.alone());
      if (sends) {
        Source::write_front(m, chunk.alone());
        label_chunk(m, chunk, position);
      }
      first = part.end;
    }
    machine::reconverge(lanes);
    if (position == no_room) {
      if (sends)
        give_up(m, part);
      is_whole = false;
      first = m.total_quads;
    } else if (sends && position != not_yet) {
      machine::publish(chunk.header(), m.to->salt ^ position);
    }
    if (machine::lanes_where(lanes, sends && first < m.total_quads) == 0)
      return is_whole;
    if (room.position == not_yet)
      wait.sleep();
    else
      wait = {};
  }
}

// For a lane that does not know who else is sending.
template <class Source = run_alone> DEBUG_PRINT_FN bool send(message& m) {
  return send_together<Source>(m, machine::active_lanes());
}

} // namespace debug_print::detail

#endif

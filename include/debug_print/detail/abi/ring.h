// The ring: many threads write chunks into host memory, and one host thread reads them in order.
#ifndef DEBUG_PRINT_DETAIL_ABI_RING_H
#define DEBUG_PRINT_DETAIL_ABI_RING_H

#include "trigger.h"

namespace debug_print::detail {

constexpr u32 chunk_alignment = 64; // chunks start at multiples of this
constexpr u32 block_quads = 64;
constexpr u32 max_launches = 128; // as many as a GPU runs at once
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

// A fence makes its thread wait for the bus, so a short chunk that one thread writes may be sealed instead.
// Its stamp has this bit flipped, and `message` is a checksum of all the later quads, which may then
// arrive in any order.
constexpr u64 is_sealed = 2;
constexpr u32 max_sealed_quads = 4; // after the header

DEBUG_PRINT_FN constexpr u64 add_to_seal(u64 seal, quad part) {
  return mix(mix(seal, part.low), part.high);
}

// A site asks which readable memory lies around an address; see device/bounds.h. Each side writes its
// number last.
struct memory_question {
  alignas(64) u64 address; // device
  u64 number;              // device
  alignas(64) u64 first;   // host: the address itself, and `last` zero, if it cannot be read
  u64 last;                // host
  u64 answered;            // host: the number of the question
};

// In host memory. A word has writers on one side only, since the bus has no shared atomics.
struct mailbox {
  alignas(64) u64 tail;    // host: everything before this position is free again
  u64 pulse;               // host: changes while the reader makes progress of any kind
  alignas(64) u64 horizon; // device: the records of finished launches lie before this position
  u64 dropped;             // device: exact after each launch, else a lower bound
  u64 lost_report;         // device: a marker found no room for its report
  u64 unseen_launch;       // device: a site ran in a launch that was not announced
  u64 last_wait;           // device: when a producer last found that it had to wait for room
  u64 trigger_notes[trigger_note_kinds]; // device
  memory_question asked;
  // device: more horizons, one for each slot's last marker, since a store is quicker than a maximum
  alignas(64) u64 slot_horizons[max_launches];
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
  return divide_up<u32>(sizeof(chunk_header) + (quads * sizeof(quad)), chunk_alignment) *
         chunk_alignment;
}

} // namespace debug_print::detail

#endif

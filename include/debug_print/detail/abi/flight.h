// Breadcrumbs: where each warp of a running launch last was. plugin/ptx/Crumbs.cpp writes the code that
// leaves them, and docs/design.md describes the parts.
#ifndef DEBUG_PRINT_DETAIL_ABI_FLIGHT_H
#define DEBUG_PRINT_DETAIL_ABI_FLIGHT_H

#include "wire_format.h"

namespace debug_print::detail {

enum class place_kind : u8 {
  site,
  any_site, // not known until it runs, as under -G; its id takes the room of the values
  barrier,
  mbarrier,
};

// A place of a kernel, in its module's table. A wait's text follows: its words, its file and the names
// of its values, between NULs.
struct listed_place {
  u64 site;
  u32 line;
  u16 text_bytes;
  place_kind kind;
  moment when;
  dtype types[2]; // dtype::composite where there is no value
  u8 unused[6];
};

// What a site tells the plugin of its place; never zero.
DEBUG_PRINT_FN constexpr u64 place_facts(u32 line, moment when, dtype type, u32 step) {
  return (line & 0xffffff) | (u64(when) << 24) | (u64{1} << 31) | (u64(type) << 32) |
         (u64{step} << 40);
}

// A lane is at one of these, or at first_place + 2 * a place's number, plus 1 once it is past a wait.
enum lane_code : u16 { lane_has_begun, lane_has_ended, first_place };

constexpr u32 max_places = 32000;
constexpr u32 max_counters = 106; // the last serves all further places
constexpr u32 no_offset = ~u32{0};

// A failed poll leaves the barrier's address in shared memory, with these above it.
constexpr u32 barrier_address_bits = 0xffffff;
constexpr u32 polled_parity_bit = 1U << 24;
constexpr u32 polled_has_parity = 1U << 25;
constexpr u32 polled_has_failed = 1U << 26;

// A warp's own memory. A counter of passes for each place follows.
struct trail {
  u16 lanes[32];
  u32 place; // of the latest breadcrumb, which the values belong to
  u32 polled;
  u32 values[2]; // of its first active lane
  u32 tag;       // the launch's, once the warp has begun
  u32 ledger;    // the offset of its block's
};

constexpr u32 trail_alignment = sizeof(trail::lanes); // so that a lane's address gives the trail's

DEBUG_PRINT_FN constexpr u32 trail_bytes_for(u32 places) {
  return divide_up<u32>(sizeof(trail) + (4 * smaller(places, max_counters)), trail_alignment) *
         trail_alignment;
}

// What a block has done to the mbarriers whose addresses lead here. Each part names its barrier, so one
// that several have written is known to be void.
struct alignas(32) ledger_entry {
  u32 address;
  u32 count;
  u32 arrivals;
  u32 weighted_arrivals; // each adds its barrier's address
  u32 expecting_address;
  u32 expected_bytes; // of the last expect_tx
};

constexpr u32 ledger_entries = 64;
constexpr u32 ledger_bytes = ledger_entries * sizeof(ledger_entry);

constexpr u32 pool_chunks = 64;

// What the host asks for a launch.
struct crumb_needs {
  u32 places; // the host's number for the kernel's list of them; zero if launches are not followed
  u32 trail_bytes; // zero if the kernel leaves no breadcrumbs
  u32 has_ledger;
};

// What the first marker has found for it. The offsets are in the pool.
struct alignas(16) trail_area {
  u32 trails;
  u32 ledgers; // or no_offset
  u32 blocks;  // the first of the grid, which have room
  u32 trail_bytes;
  u64* has_started;
  u32 tag;
  u64 chunks; // a bit for each that it holds
};

// A running launch, in host memory.
struct flight {
  u64 tag;         // zero once the launch has ended
  u64 has_started; // a kernel may still wait for room on the GPU after its marker has run
  launch_label label;
  u32 grid[3];
  u32 block[3];
  crumb_needs needs;
  trail_area area;
};

struct flight_deck {
  flight* flights; // one for each slot
  u64 chunk_bytes;
  u64 taken_chunks;
};

} // namespace debug_print::detail

#endif

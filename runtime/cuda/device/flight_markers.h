// What the two markers do for a launch that the host follows. One thread runs each.
#ifndef DEBUG_PRINT_CUDA_DEVICE_FLIGHT_MARKERS_H
#define DEBUG_PRINT_CUDA_DEVICE_FLIGHT_MARKERS_H

#include <debug_print/detail/abi/channel.h>
#include <debug_print/detail/device/machine.h>

#ifdef __CUDA_ARCH__
namespace debug_print::detail {

// The first free run of `count` chunks; or else of half as many, and so on.
DEBUG_PRINT_DEVICE_FN u64 claim_chunks(u64& taken, u32 count) {
  u64 seen = 0; // a guess, which saves a load
  for (; count != 0; count /= 2)
    for (u32 first = 0; first + count <= pool_chunks; ++first)
      for (const u64 run = low_bits(static_cast<int>(count)) << first; (seen & run) == 0;)
        if (__atomic_compare_exchange_n(&taken, &seen, seen | run, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
          return run;
  return 0;
}

DEBUG_PRINT_DEVICE_FN void open_flight(flight_deck& deck, launch_slot& slot, u32 index,
                                       const launch_plan& plan, launch_label label) {
  constexpr u64 most_chunks = pool_chunks * 3 / 4; // the rest is for the launches beside it
  flight& own = deck.flights[index];
  // The pool is not cleared, so a tag must be unlike the counts that earlier launches have left there.
  const u32 tag = (label.serial * 0x9e3779b1U) | (1U << 31);
  trail_area area{0, no_offset, 0, plan.crumbs.trail_bytes, &own.has_started, tag, 0};
  if (area.trail_bytes != 0) {
    const u32 ledger = plan.crumbs.has_ledger != 0 ? ledger_bytes : 0;
    const u32 block_bytes =
        ledger + (divide_up(plan.block[0] * plan.block[1] * plan.block[2], 32U) * area.trail_bytes);
    const u64 blocks = smaller<u64>(u64{plan.grid[0]} * plan.grid[1] * plan.grid[2], no_offset);
    area.chunks = claim_chunks(
        deck.taken_chunks,
        static_cast<u32>(smaller(divide_up(blocks * block_bytes, deck.chunk_bytes), most_chunks)));
    if (area.chunks != 0) {
      const auto start = static_cast<u32>(__builtin_ctzll(area.chunks) * deck.chunk_bytes);
      area.blocks = static_cast<u32>(
          smaller(blocks, __builtin_popcountll(area.chunks) * deck.chunk_bytes / block_bytes));
      area.ledgers = ledger != 0 ? start : no_offset;
      area.trails = start + (area.blocks * ledger);
    }
  }
  slot.area = area;
  own = {area.tag,
         area.blocks == 0 ? 1U : 0U,
         label,
         {plan.grid[0], plan.grid[1], plan.grid[2]},
         {plan.block[0], plan.block[1], plan.block[2]},
         plan.crumbs,
         area};
}

DEBUG_PRINT_DEVICE_FN void close_flight(flight_deck& deck, launch_slot& slot, u32 index) {
  machine::store(&deck.flights[index].tag, 0);
  machine::add(&deck.taken_chunks, 0 - slot.area.chunks);
  slot.area = {0, no_offset, 0, 0, nullptr, 0, 0};
}

} // namespace debug_print::detail
#endif

#endif

// How a thread finds the slot of the launch that it belongs to.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_ANNOUNCEMENTS_H
#define DEBUG_PRINT_DETAIL_DEVICE_ANNOUNCEMENTS_H

#include "../abi/channel.h"
#include "machine.h"

namespace debug_print::detail {

struct thread_place {
  u64 grid_id;
  u64 block; // linear
  u32 thread;
  u32 block_threads;
  u32 grid_width;
  bool first_active_lane;
};

// The slot of the open marker with the highest id below `grid_id`, or max_launches.
DEBUG_PRINT_FN u32 search_announcements(const channel& ch, u64 grid_id, bool& exact) {
  u32 best = max_launches;
  u64 best_marker = 0;
  DEBUG_PRINT_ROLLED
  for (u32 i = 0; i < max_launches; ++i) {
    const auto index = static_cast<u32>((grid_id + i) % max_launches);
    exact = machine::peek(&ch.announcements[index].expected) == grid_id;
    if (exact)
      return index;
    const u64 marker = machine::peek(&ch.announcements[index].marker);
    if (marker < grid_id && marker > best_marker) {
      best = index;
      best_marker = marker;
    }
  }
  return best;
}

DEBUG_PRINT_FN void report_unseen_launch(channel& ch) {
  if (machine::peek(&ch.unseen_launch) == 0 && machine::claim(&ch.unseen_launch, 1) == 0)
    machine::store(&ch.records.host->unseen_launch, 1);
}

DEBUG_PRINT_FN launch_slot* find_launch(channel& ch, const thread_place& place) {
  bool exact = false;
  const u32 index = search_announcements(ch, place.grid_id, exact);
  if (index != max_launches) {
    const launch_plan& plan = ch.slots[index].plan;
    if (exact || (plan.grid[0] == place.grid_width &&
                  plan.block[0] * plan.block[1] * plan.block[2] == place.block_threads))
      return &ch.slots[index];
  }
  report_unseen_launch(ch);
  return nullptr;
}

} // namespace debug_print::detail

#endif

// How a thread finds the slot of the launch that it belongs to.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_ANNOUNCEMENTS_H
#define DEBUG_PRINT_DETAIL_DEVICE_ANNOUNCEMENTS_H

#include "machine.h"
#include "module_state.h"

namespace debug_print::detail {

struct thread_place {
  u64 grid_id;
  u64 block; // linear
  u32 thread;
  u32 block_threads;
  u32 grid_width;
  bool first_active_lane;
};

// The slot of a launch that the runtime made itself: that of the open marker with the highest id
// below `grid_id`. Null if its own marker may have found none, and has said so.
DEBUG_PRINT_FN launch_slot* announced_launch(channel& ch, u64 grid_id, bool only_if_expected) {
  launch_slot* best = nullptr;
  u64 best_marker = 0;
  DEBUG_PRINT_ROLLED
  for (u32 i = 0; i < max_launches; ++i) {
    const auto index = static_cast<u32>((grid_id + i) % max_launches);
    const u64 expected = machine::peek(&ch.announcements[index].expected);
    const u64 marker = machine::peek(&ch.announcements[index].marker);
    if (marker >= grid_id || marker <= best_marker)
      continue;
    // The ids up to the expected one belong to the launches that the marker leads.
    if (grid_id == expected || (grid_id < expected && !only_if_expected))
      return &ch.slots[index];
    best = &ch.slots[index];
    best_marker = marker;
  }
  return only_if_expected || machine::load(&ch.last_refused) > best_marker ? nullptr : best;
}

DEBUG_PRINT_FN void report_unseen_launch(channel& ch) {
  if (machine::peek(&ch.unseen_launch) == 0 && machine::claim(&ch.unseen_launch, 1) == 0)
    machine::store(&ch.records.host->unseen_launch, 1);
}

// Code that may run unannounced takes no slot by guess, since that could be another launch's.
DEBUG_PRINT_FN launch_slot* find_launch(channel& ch, const thread_place& place) {
  launch_slot* const launch = announced_launch(ch, place.grid_id, may_run_unannounced());
  if (launch == nullptr)
    report_unseen_launch(ch);
  return launch;
}

} // namespace debug_print::detail

#endif

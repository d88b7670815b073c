// Checks each element of a kernel's parameter, where strides do not say how far they reach.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_SCATTERED_BOUNDS_H
#define DEBUG_PRINT_DETAIL_DEVICE_SCATTERED_BOUNDS_H

#include "readers.h"

#ifdef __CUDA_ARCH__
namespace debug_print::detail {

DEBUG_PRINT_DEVICE_FN bool is_allocated(const launch_plan& plan, const item_place& place) {
  DEBUG_PRINT_ROLLED
  for (u32 i = 0; i < plan.allocation_count; ++i) {
    const range& memory = plan.allocations[i];
    if (memory.first <= place.address && place.address <= memory.last &&
        place.bytes - 1 <= memory.last - place.address)
      return true;
  }
  return false;
}

// A view that starts in no known allocation has been refused already, or is trusted. The lanes that
// arrive together share the work, and all get the same answer.
template <class View>
DEBUG_PRINT_DEVICE_FN void check_scattered(const launch_plan& plan, const View& view,
                                           record_header& header) {
  if (header.status != view_status::ok || !is_allocated(plan, {header.address, 1, 0}))
    return;
  const u32 lanes = machine::active_lanes();
  u32 first;
  u32 step;
  asm("popc.b32 %0, %1;" : "=r"(first) : "r"(lanes & ((1U << machine::lane()) - 1)));
  asm("popc.b32 %0, %1;" : "=r"(step) : "r"(lanes));
  u32 strays = 0;
  DEBUG_PRINT_ROLLED
  for (u64 i = first; i < count_of(view.shape) && strays == 0; i += step)
    strays = !is_allocated(plan, items<View>::locate(view, index_at(view.shape, i).values));
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, %1; }"
               : "+r"(strays)
               : "r"(lanes));
  if (strays != 0)
    header.status = view_status::beyond_allocation;
}

} // namespace debug_print::detail
#endif

#endif

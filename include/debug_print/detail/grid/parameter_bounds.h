// Checks a kernel's parameter against the memory that the launch's arguments point into.
#ifndef DEBUG_PRINT_DETAIL_GRID_PARAMETER_BOUNDS_H
#define DEBUG_PRINT_DETAIL_GRID_PARAMETER_BOUNDS_H

#include "../device/bounds.h"
#include "grid_dump.h"

#ifdef __CUDA_ARCH__
namespace debug_print::detail {

// Whether a parameter's view stays inside one of the allocations that the arguments point into.
DEBUG_PRINT_COLD_FN void check_bounds(outgoing_record& d, int item_bits) {
  record_header& header = d.header;
  const launch_plan& plan = d.sender.launch->plan;
  if ((header.flags & has_address) == 0)
    return;
  header.space = memory_space::global;
  slice_axes(d);
  DEBUG_PRINT_ROLLED
  for (int i = 0; i < header.rank; ++i)
    if (d.axes()[i].count <= 0)
      return;
  const u64 address = header.address;
  if (address == 0 || space_of(bit_copy<const void*>(address)) != memory_space::global)
    return;
  if (const range* memory = listed_around(plan, address))
    check_strides(d, *memory, item_bits);
  else if (!plan.trust_views)
    header.status = view_status::not_allocated;
}

// For a parameter whose elements may lie anywhere. One that starts in no known allocation has been
// refused already, or is trusted. The lanes that arrive together share the work, and all get the same
// answer.
template <class View>
DEBUG_PRINT_DEVICE_FN void check_scattered(const launch_plan& plan, const View& view,
                                           record_header& header) {
  if (header.status != view_status::ok || listed_around(plan, header.address) == nullptr)
    return;
  const u32 lanes = machine::active_lanes();
  u32 first;
  u32 step;
  asm("popc.b32 %0, %1;" : "=r"(first) : "r"(lanes & ((1U << machine::lane()) - 1)));
  asm("popc.b32 %0, %1;" : "=r"(step) : "r"(lanes));
  bool strays = false;
  DEBUG_PRINT_ROLLED
  for (u64 i = first; i < count_of(view.shape) && !strays; i += step) {
    const item_place place = items<View>::locate(view, index_at(view.shape, i).values);
    const range* memory = listed_around(plan, place.address);
    strays = memory == nullptr || place.bytes - 1 > memory->last - place.address;
  }
  if (machine::lanes_where(lanes, strays) != 0)
    header.status = view_status::beyond_allocation;
}

// For a view whose offsets grow or fall along each axis, so that two corners bound it. It must start
// in a known allocation.
template <class View>
DEBUG_PRINT_DEVICE_FN bool corners_are_allocated(const launch_plan& plan, const View& view) {
  const auto base = reinterpret_cast<u64>(view.address);
  dims<View::rank> lowest;
  dims<View::rank> highest;
  for (int axis = 0; axis < View::rank; ++axis)
    (view.stride[axis] < 0 ? lowest : highest)[axis] = view.shape[axis] - 1;
  const item_place first = items<View>::locate(view, lowest.values);
  const item_place last = items<View>::locate(view, highest.values);
  bool holds = count_of(view.shape) == 0;
  DEBUG_PRINT_ROLLED
  for (u32 i = 0; i < plan.allocation_count; ++i)
    holds = holds || (plan.allocations[i].first <= smaller(base, first.address) &&
                      larger(base, last.address + last.bytes - 1) <= plan.allocations[i].last);
  return holds;
}

template <class View>
DEBUG_PRINT_DEVICE_FN bool scales_are_allocated(const launch_plan& plan, const View& view) {
  return view.read.with_scales([&](auto scales, const scale_map& map) {
    if (scales.shape[0] == scale_map::unbounded)
      scales.shape[0] = map.count(view.shape.values);
    if ((scales.flags & has_address) == 0 || space_of(scales.address) != memory_space::global)
      return true;
    return listed_around(plan, reinterpret_cast<u64>(scales.address)) != nullptr
               ? corners_are_allocated(plan, scales)
               : plan.trust_views;
  });
}

// Gives the record the status that says why its view cannot be read, if it cannot.
template <class View>
DEBUG_PRINT_DEVICE_FN void check_parameter(outgoing_record& d, const View& view) {
  const launch_plan& plan = d.sender.launch->plan;
  view_status& status = d.header.status;
  if constexpr (is_derived<View>) {
    using reader = typename View::read_type;
    using values = typename reader::values_type;
    const bool was_sound = status == view_status::ok;
    check_parameter(d, view.read.values);
    // The elements outside may all be masked.
    if constexpr (reader::has_mask && (items<values>::strided || has_places<values>) &&
                  items<values>::rank == values::rank) {
      if (was_sound && status == view_status::beyond_allocation &&
          count_of(view.shape) <= max_placed_elements) {
        status = view_status::ok;
        d.header.offender = 0; // it held the overrun
        check_scattered(plan, view, d.header);
      }
    }
    if constexpr (reader::has_scales) {
      using scales = decltype(reader::scales);
      if ((scales_are_bare<scales> || storage_of<scales_object<scales>>() == storage::elsewhere) &&
          status == view_status::ok && !scales_are_allocated(plan, view))
        status = view_status::unread_scales;
    }
  } else {
    check_bounds(d, items<View>::strided ? items<View>::leaf_bits(view) : 0);
    if constexpr (is_scattered<View>)
      check_scattered(plan, view, d.header);
    if constexpr (has_places<View> && !is_scattered<View>) {
      if (status == view_status::ok && listed_around(plan, d.header.address) != nullptr &&
          !corners_are_allocated(plan, view))
        status = view_status::beyond_allocation;
    }
  }
}

} // namespace debug_print::detail
#endif

#endif

// A kernel's tensor parameters, as the whole grid sees them.
//
// The runtime launches such a kernel three times with the same arguments: as a probe, for real, and
// as a probe again. In a probe, the injected prologue dumps the parameters and returns. It knows
// the kernels that have the prologue by a static variable of theirs, named debug_print_probe.
#ifndef DEBUG_PRINT_DETAIL_INJECT_PROBE_H
#define DEBUG_PRINT_DETAIL_INJECT_PROBE_H

#include "watch.h"
#ifdef DEBUG_PRINT_CUDA
#include "../device/grid_dump.h"

namespace debug_print::detail {

template <class Watch>
inline constexpr bool is_grid_parameter = Watch::is_active && Watch::is_view && Watch::is_ungrouped;

#ifdef __CUDA_ARCH__

// Whether the view stays inside one of the allocations that the kernel's arguments point into.
template <class View>
DEBUG_PRINT_DEVICE_FN view_status check_bounds(const launch_plan& plan, const View& view) {
  const double element_bytes = static_cast<double>(items<View>::element_bits(view)) / 8;
  double lowest = 0;
  double highest = 0;
  for (int axis = 0; axis < View::rank; ++axis) {
    if (view.shape[axis] <= 0)
      return view.status;
    const double reach = double(view.shape[axis] - 1) * double(view.stride[axis]);
    (reach < 0 ? lowest : highest) += items<View>::strided ? reach : 0;
  }
  const auto address = reinterpret_cast<u64>(view.address);
  if (address == 0 || space_of(view.address) != memory_space::global)
    return view.status;
  view_status status = plan.trust_views ? view.status : view_status::not_allocated;
  DEBUG_PRINT_ROLLED
  for (u32 i = 0; i < plan.allocation_count; ++i) {
    const range& memory = plan.allocations[i];
    if (memory.first <= address && address <= memory.last)
      status = -lowest * element_bytes <= double(address - memory.first) &&
                       (highest + 1) * element_bytes <= double(memory.last - address + 1)
                   ? view.status
                   : view_status::beyond_allocation;
  }
  return status;
}

// The launch in which a probe is to dump the parameter, if any.
DEBUG_PRINT_COLD_FN launch_slot* admit_grid(u64 site, u32 line, moment when) {
  channel& ch = *this_channel();
  const thread_place place = this_thread(0);
  bool exact = false;
  const u32 index = search_announcements(ch, place.grid_id, exact);
  if (index == max_launches)
    return nullptr; // the marker found no slot, and has said so
  launch_slot& launch = ch.slots[index];
  const visit arrival{{site, {}, line}, when, 0, gather_scope::none, false};
  const bool muted = is_muted(ch, launch, arrival.where);
  if (place.block == 0 && place.thread == 0) {
    site_entry* entry = enter_site(launch, arrival);
    if (entry != nullptr && !muted)
      machine::add(&entry->admitted[0][when == moment::exit], 1);
  }
  return muted ? nullptr : &launch;
}

template <class View, class Options>
DEBUG_PRINT_DEVICE_FN void dump_parameter(const request& r, const Options& options,
                                          const View& view) {
  launch_slot* const launch = admit_grid(r.where.id, r.where.line, r.when);
  if (launch == nullptr)
    return;
  outgoing_record_for<View> record;
  const record_texts<View> texts(r, options, view);
  start_record<Options>(record, r, view, texts);
  if ((view.flags & has_address) != 0) {
    record.front.header.space = memory_space::global;
    record.front.header.status = check_bounds(launch->plan, view);
  }
  record.front.to = &this_channel()->records;
  record.front.sender.launch = launch;
  send_from_grid<reader_for<View>>(record.front);
}

DEBUG_PRINT_COLD_FN void note_if_not_probed() {
  launch_slot* launch = find_launch(*this_channel(), this_thread(0));
  if (launch != nullptr && !launch->plan.probed)
    machine::raise_to(&launch->trouble, parameters_missed);
}

#endif

// moment::init or moment::exit in a probe, and moment::statement in the real launch.
DEBUG_PRINT_DEVICE_FN moment probe_moment() {
#ifdef __CUDA_ARCH__
  u32 shared_bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared_bytes));
  u32 blocks[3];
  read_nctaid(blocks);
  if ((shared_bytes == init_probe_shared_bytes || shared_bytes == exit_probe_shared_bytes) &&
      blocks[1] % probe_grid_rows == 0 && this_channel() != nullptr)
    return shared_bytes == init_probe_shared_bytes ? moment::init : moment::exit;
#endif
  return moment::statement;
}

// A use that keeps the variable in the module.
DEBUG_PRINT_DEVICE_FN void keep_in_module([[maybe_unused]] char& marker) {
#ifdef __CUDA_ARCH__
  asm volatile("st.volatile.u8 [%0], 0;" : : "l"(&marker) : "memory");
#endif
}

// Stands for gridDim in a parameter's extents, since a probe has a grid of its own.
DEBUG_PRINT_DEVICE_FN auto launched_grid() {
  u32 blocks[3] = {};
#ifdef __CUDA_ARCH__
  read_nctaid(blocks);
  bool exact = false;
  if (probe_moment() != moment::statement)
    if (const u32 slot = search_announcements(*this_channel(), grid_id(), exact);
        slot != max_launches)
      __builtin_memcpy(blocks, this_channel()->slots[slot].plan.grid, sizeof blocks);
#endif
  struct {
    u32 x, y, z;
  } grid{blocks[0], blocks[1], blocks[2]};
  return grid;
}

// In a probe. By default, a view of const elements is not dumped again after the kernel.
template <bool AtInit, bool AtExit, bool ExitByDefault, class Watch>
DEBUG_PRINT_DEVICE_FN void probe([[maybe_unused]] moment when, [[maybe_unused]] Watch& watch) {
#ifdef __CUDA_ARCH__
  if constexpr (is_grid_parameter<Watch>) {
    const auto view = view_of(*watch.object, watch.options);
    using element = typename decltype(view)::element_type;
    constexpr bool read_only = is_const<element> || Watch::is_immutable;
    if (when == moment::init ? AtInit : AtExit || (ExitByDefault && !read_only))
      dump_parameter(watch.request_for(when, watch.where.line, 0), watch.options, view);
  }
#endif
}

// In the real launch: leaves `init` and `exit` to the probes, and reports it if none ran.
template <class Watch> DEBUG_PRINT_DEVICE_FN bool left_to_probes([[maybe_unused]] Watch& watch) {
#ifdef __CUDA_ARCH__
  if constexpr (is_grid_parameter<Watch>) {
    watch.has_left = true;
    if (this_channel() != nullptr && is_first_thread())
      note_if_not_probed();
    return true;
  }
#endif
  return false;
}

} // namespace debug_print::detail

#define DEBUG_PRINT_PROBE(...)                                                                     \
  static __device__ char debug_print_probe;                                                        \
  if (const auto debug_print_moment = ::debug_print::detail::probe_moment();                       \
      debug_print_moment != ::debug_print::detail::moment::statement) {                            \
    ::debug_print::detail::keep_in_module(debug_print_probe);                                      \
    __VA_ARGS__ return;                                                                            \
  }

#endif
#endif

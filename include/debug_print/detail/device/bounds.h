// Keeps a dump from reading device memory that would fault.
//
// The launch's plan lists the allocations that its arguments point into. A site whose view starts
// elsewhere asks the host, and the launch keeps the answer.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_BOUNDS_H
#define DEBUG_PRINT_DETAIL_DEVICE_BOUNDS_H

#include "readers.h"

#ifdef __CUDA_ARCH__
namespace debug_print::detail {

DEBUG_PRINT_DEVICE_FN bool holds(const range& memory, u64 address) {
  return memory.first <= address && address <= memory.last;
}

DEBUG_PRINT_DEVICE_FN const range* listed_around(const launch_plan& plan, u64 address) {
  DEBUG_PRINT_ROLLED
  for (u32 i = 0; i < plan.allocation_count; ++i)
    if (holds(plan.allocations[i], address))
      return &plan.allocations[i];
  return nullptr;
}

// As readable_around(). With no answer in time, nothing is certain.
DEBUG_PRINT_DEVICE_FN range ask_host(memory_question& asked, u64 address) {
  constexpr u64 patience = 1000000000;
  const u64 number = machine::load(&asked.number) + 1;
  machine::store(&asked.address, address);
  machine::publish(&asked.number, number);
  DEBUG_PRINT_ROLLED
  for (const u64 start = machine::nanoseconds(); machine::load(&asked.answered) != number;
       machine::pause(4000))
    if (machine::nanoseconds() - start > patience)
      return {0, 0};
  machine::fence(); // the number is read before the answer
  return {machine::load(&asked.first), machine::load(&asked.last)};
}

// The readable memory around an address. If there is none, `last` is zero, and `first` the address if
// that is certain.
DEBUG_PRINT_DEVICE_FN range readable_around(launch_slot& launch, u64 address) {
  if (const range* listed = listed_around(launch.plan, address))
    return *listed;
  channel& ch = *this_channel();
  memory_answers& answers = launch.answers;
  const u64 serial = launch.plan.label.serial;
  DEBUG_PRINT_ROLLED
  for (;;) {
    const u64 state = machine::load(&answers.state);
    const u32 count = state >> 32 == serial ? static_cast<u32>(state) : 0;
    DEBUG_PRINT_ROLLED
    for (u32 i = 0; i < count; ++i) {
      const range memory{machine::load(&answers.found[i].first),
                         machine::load(&answers.found[i].last)};
      if (memory.first == address || holds(memory, address))
        return memory;
      if (memory.first == 0 && memory.last == 0) // the host does not answer
        return memory;
    }
    if (count == memory_answers::most)
      return {0, 0};
    if (machine::load(&ch.is_asking) != 0 || machine::claim(&ch.is_asking, 1) != 0) {
      machine::pause(16000);
      continue;
    }
    if (machine::load(&answers.state) == state) {
      answers.found[count] = ask_host(ch.records.host->asked, address);
      machine::publish(&answers.state, (serial << 32) + count + 1);
    }
    machine::publish(&ch.is_asking, 0);
  }
}

// Refuses a view whose bytes reach `below` an address and `above` it, unless they are in `memory`.
DEBUG_PRINT_DEVICE_FN void check_reach(record_header& header, const range& memory, u64 address,
                                       double below, double above) {
  const double before = below - double(address - memory.first);
  const double past = above - 1 - double(memory.last - address);
  if (before <= 0 && past <= 0)
    return;
  header.status = view_status::beyond_allocation;
  note_overrun(header, before, past);
}

// For the elements that the slice selects. `item_bits` is zero unless the strides tell where they are.
DEBUG_PRINT_DEVICE_FN void check_strides(outgoing_record& d, const range& memory, int item_bits) {
  double lowest = 0;
  double highest = 0;
  DEBUG_PRINT_ROLLED
  for (int i = 0; i < d.header.rank; ++i) {
    const axis& a = d.axes()[i];
    const double first = double(a.start) * double(a.stride);
    const double last = double(a.start + ((a.count - 1) * a.step)) * double(a.stride);
    lowest += smaller(first, last);
    highest += larger(first, last);
  }
  check_reach(d.header, memory, d.header.address, -lowest * item_bits / 8,
              (highest + 1) * item_bits / 8);
}

// Not the windows on other spaces, which CUDA does not count as allocated.
DEBUG_PRINT_DEVICE_FN bool is_in_allocated_space(u64 address) {
  u32 is_global;
  asm("{ .reg .pred p; isspacep.global p, %1; selp.u32 %0, 1, 0, p; }"
      : "=r"(is_global)
      : "l"(address));
#if __CUDA_ARCH__ >= 700
  asm("{ .reg .pred p; isspacep.param p, %1; @p mov.u32 %0, 0; }" : "+r"(is_global) : "l"(address));
#endif
  return is_global != 0 && space_of(bit_copy<const void*>(address)) == memory_space::global;
}

// This block's shared memory, in which the address lies. CUDA may keep the first KiB for itself.
DEBUG_PRINT_DEVICE_FN range shared_memory_around(u64 address) {
  constexpr u32 reserved = __CUDA_ARCH__ >= 800 ? 1024 : 0;
  constexpr u32 offset_bits = 0xffffff; // above them is the block's rank in its cluster
  u64 offset;
  u32 bytes;
  asm("cvta.to.shared.u64 %0, %2; mov.u32 %1, %%total_smem_size;"
      : "=l"(offset), "=r"(bytes)
      : "l"(address));
  const u64 first = address - (offset & offset_bits);
  return {first, first + reserved + bytes - 1};
}

// For a site's view: checks `bytes` at an address, or with none, as far as the strides reach from the
// record's. Leaves the memory that it has found in d.item.
DEBUG_PRINT_COLD_FN void check_in_kernel(outgoing_record& d, u64 address, u32 bytes,
                                         int item_bits) {
  machine::keep_in_memory(&d);
  asm volatile(DEBUG_PRINT_AT_VIEW);
  const bool is_shared = space_of(bit_copy<const void*>(address)) == memory_space::shared;
  if (!is_shared && !is_in_allocated_space(address))
    return;
  const range memory =
      is_shared ? shared_memory_around(address) : readable_around(*d.sender.launch, address);
  d.item = {memory.first, memory.last};
  if (memory.last == 0)
    d.header.status = memory.first == address ? view_status::not_allocated : view_status::unchecked;
  else if (bytes != 0)
    check_reach(d.header, memory, address, 0, bytes);
  else
    check_strides(d, memory, item_bits);
  if (d.header.status == view_status::not_allocated && address != d.header.address)
    d.header.status = view_status::beyond_allocation;
}

// Checks each element that a Reader will read, or its scale, where strides do not say how far they reach.
template <class Reader, bool OfScale> DEBUG_PRINT_DEVICE_FN void check_each(outgoing_record& d) {
  const bool among_kept = !this_channel()->options.trigger.active || !is_first_thread();
  d.item = {~u64{0}, 0};
  DEBUG_PRINT_ROLLED
  for (d.scanned = 0; d.scanned < (among_kept ? d.counts.kept : d.counts.selected) &&
                      d.header.status == view_status::ok;
       ++d.scanned) {
    Reader cursor;
    cursor.seek(d, d.scanned, among_kept);
    const item_place place = cursor.template place<OfScale>(d);
    if (place.bytes != 0 &&
        (place.address < d.item.low || place.address + place.bytes - 1 > d.item.high))
      check_in_kernel(d, place.address, place.bytes, 0);
  }
}

// After elide_axes(), at a site. A view that is refused is left with no elements.
template <class Reader> DEBUG_PRINT_DEVICE_FN void check_view(outgoing_record& d) {
  const bool is_global = d.header.space == memory_space::global;
  const bool is_shared = d.header.space == memory_space::shared;
  if ((!is_global && !is_shared && !Reader::has_scales) || d.counts.kept == 0)
    return;
  if constexpr (Reader::has_scales) {
    check_each<Reader, true>(d);
    if (d.header.status != view_status::ok && d.header.status != view_status::unchecked) {
      d.header.status = view_status::unread_scales;
      d.header.offender = 0; // it held the overrun
    }
  }
  // One thread would take longer over a tile's places than its warp takes to send it.
  const bool by_places = Reader::knows_places && is_global;
  if constexpr (Reader::knows_places) {
    if (by_places && d.header.status == view_status::ok)
      check_each<Reader, false>(d);
  }
  if (!by_places && (is_global || is_shared) && d.header.status == view_status::ok) {
    check_in_kernel(d, d.header.address, 0, Reader::strided_bits(d));
  }
  if (d.header.status == view_status::ok)
    return;
  d.header.flags &= ~has_elements;
  d.counts = {};
}

} // namespace debug_print::detail
#endif

#endif

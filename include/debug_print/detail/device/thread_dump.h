// Dumps from inside a kernel, by the thread that reached the site.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_THREAD_DUMP_H
#define DEBUG_PRINT_DETAIL_DEVICE_THREAD_DUMP_H

#include "bounds.h"
#include "module_state.h"
#include "repeat.h"
#include "warp_send.h"

#ifdef __CUDA_ARCH__
namespace debug_print::detail {

// Whether a lower warp or block is known to have come. Every thread asks this, so it makes do with
// lower bounds: no block's linear index is less than the union of its coordinates' bits.
DEBUG_PRINT_DEVICE_FN bool warp_has_lost(const channel& ch, u64 election, gather_scope gather) {
  u32 block[3];
  read_ctaid(block);
  u32 thread[3] = {};
  if (gather != gather_scope::block)
    read_tid(thread);
  const u32 warp_start = ((thread[1] * ntid_x()) + thread[0]) & ~((threads_in(gather) - 1) | 31);
  return glance_at_winner(ch, grid_id(), election) >
         standing_of(block[0] | block[1] | block[2], warp_start);
}

// If any of `lanes` dumps, gives each a clear record with its ticket. Returns the mask of those that
// do, and above it whether this one may later. The arguments are those of a visit, which thus stay out
// of the caller's memory.
DEBUG_PRINT_COLD_FN u64 admit_lanes(outgoing_record& d, u32 rank, u32 lanes, u64 site, u32 line,
                                    u32 step, moment when, gather_scope gather, bool chosen) {
  channel& ch = *this_channel();
  machine::prefetch(&ch.options.limit);
  machine::prefetch(&ch.slots[static_cast<u32>(grid_id()) % max_launches].is_unfiltered);
  machine::prefetch(&ch.muted_sites[site % muted_buckets]);
  const bool has_trigger = ch.options.trigger.active;
  ticket own;
  admit(ch,
        {{site, {}, line},
         when,
         step,
         has_trigger ? gather_scope::none : gather,
         has_trigger || chosen},
        this_thread(lanes), own);
  const u32 admitted = machine::lanes_where(lanes, own.launch != nullptr);
  if (admitted != 0) {
    clear_record(d, rank);
    d.sender = own;
  }
  return admitted | (u64{own.may_dump_later} << 32);
}

DEBUG_PRINT_DEVICE_FN void add_sender(outgoing_record& d) {
  const ticket& t = d.sender;
  record_header& header = d.header;
  const thread_place place = this_thread(0);
  u32 thread[3];
  read_tid(thread);
  read_ctaid(header.block);
  for (int i = 0; i < 3; ++i)
    header.thread[i] = static_cast<u16>(thread[i]);
  header.linear_thread = static_cast<u16>(place.thread);
  header.block_threads = static_cast<u16>(place.block_threads);
  header.launch = t.launch->plan.label;
  header.election = t.election;
  header.sender = t.sender;
  header.gather = t.gather;
  header.pass = t.pass;
  header.flags |= t.counted_pass ? has_pass : 0;
  if (header.space == memory_space::none && (header.flags & has_address) != 0)
    locate(header);
  if (machine::peek(described_word(header.site)) == header.site)
    d.texts[site_text].size = 0;
}

// Under a trigger, what a whole block sees alike is left to its first thread. Any threads may come to
// a wait, so there it is left to the first of each warp.
DEBUG_PRINT_DEVICE_FN bool is_left_to_first_thread(const record_header& header) {
  if (header.space != memory_space::shared)
    return false;
  if (header.when == moment::wait)
    return (machine::active_lanes() & ((1U << machine::lane()) - 1)) != 0;
  return header.when == moment::sync && header.linear_thread != 0;
}

// Whether a trigger wants this thread to check the elements. One thread of the grid checks many.
DEBUG_PRINT_COLD_FN bool should_check(const outgoing_record& d) {
  machine::keep_in_memory(&d);
  const bool is_too_large = d.counts.selected > max_solo_scan && !is_first_thread();
  note_trigger(d, d.counts.selected, is_too_large);
  return this_channel()->options.trigger.applies_to(d.header) &&
         !is_left_to_first_thread(d.header) && !is_too_large;
}

// Whether the elements are in memory that the sender's whole warp can read.
DEBUG_PRINT_DEVICE_FN bool is_in_common_memory(const record_header& header) {
  return header.space >= memory_space::shared;
}

// All of `lanes` call this, those that send with a record that is laid out. False in one that has lost it.
template <class Source> DEBUG_PRINT_COLD_FN bool send_records(outgoing_record& d, u32 lanes) {
  machine::keep_in_memory(&d);
  const bool sends = d.total_quads != 0;
  const bool is_whole = send_together<Source>(d, lanes);
  if (!is_whole || !sends)
    return !sends;
  if (d.header.text_bytes[site_text] != 0)
    machine::store(described_word(d.header.site), d.header.site);
  if (d.header.kind == record_kind::form)
    machine::store(described_word(d.header.offender), d.header.offender);
  return true;
}

// Counts an offender that a trigger has found. False if it is beyond the limit.
DEBUG_PRINT_DEVICE_FN bool count_offender(const ticket& t) {
  return machine::add(&t.entry->admitted[0][0], 1) < this_channel()->options.limit;
}

// Lays out a described record of any size, with the elements that the options select, unless a
// trigger finds nothing.
template <class Reader> DEBUG_PRINT_COLD_FN void keep_selected(outgoing_record& d) {
  machine::keep_in_memory(&d);
  add_sender(d);
  slice_axes(d);
  elide_axes(d, max_solo_scan);
  check_view<Reader>(d);
  if (this_channel()->options.trigger.active) {
    d.scanned = should_check(d) ? 0 : d.counts.selected;
    find_offender(Reader{}, d, 1);
    if (d.scanned >= d.counts.selected || !count_offender(d.sender))
      return;
    focus_on_offender(d);
  }
  lay_out(d, Reader::verbatim(d));
  d.is_shared = Reader::verbatim(d) && is_in_common_memory(d.header);
}

// A strided view needs nothing but its record, so other lanes can read it.
struct strided_source : record_source<strided_reader> {
  DEBUG_PRINT_DEVICE_FN static void lend(message& m, u32 lanes, u32 owner) {
    auto& d = static_cast<outgoing_record&>(m);
    const auto fixed = reinterpret_cast<u64>(d.axes()) - reinterpret_cast<u64>(&d.counts);
    const u32 rank = machine::from_lane(lanes, machine::lane() == owner ? d.header.rank : 0, owner);
    lend_quads(&d.counts, (fixed + (rank * sizeof(axis))) / sizeof(quad), lanes, owner);
  }
};

// Leaves the key in the PTX, for plugin/ptx/Bypass.h. It is zero at a site that has no election.
DEBUG_PRINT_DEVICE_FN void note_election(u64 election) {
  asm volatile(DEBUG_PRINT_AT_ELECTION "%0" : : "l"(election));
}

// An object's bytes in memory of their own. Dumping the copy lets the original stay in registers.
template <class T> struct snapshot {
  alignas(alignof(T) > 16 ? alignof(T) : 16) u8 bytes[sizeof(T)];

  DEBUG_PRINT_DEVICE_FN const T& of(const T& object) {
    __builtin_memcpy(bytes, untyped(__builtin_addressof(object)), sizeof bytes);
    void* copy = bytes;
    // Or the optimizer would merge the two again.
    asm volatile(DEBUG_PRINT_AT_COPY : "+l"(copy) : : "memory");
    return *static_cast<const T*>(copy);
  }
};

constexpr u64 max_snapshot_bytes = 4096;

} // namespace debug_print::detail
#endif

#endif

// Dumps from inside a kernel, by the thread that reached the site.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_THREAD_DUMP_H
#define DEBUG_PRINT_DETAIL_DEVICE_THREAD_DUMP_H

#include "module_state.h"
#include "readers.h"

#ifdef __CUDA_ARCH__
namespace debug_print::detail {

// Whether the default thread is known to have come, and is not this one. Every thread asks this.
DEBUG_PRINT_DEVICE_FN bool yields_to_leader(const channel& ch, u64 election) {
  return glance_at_winner(ch, grid_id(), election) == leader_came && !is_first_thread();
}

// The arguments are those of a visit, which thus stay out of the caller's memory.
DEBUG_PRINT_COLD_FN void admit_this_thread(outgoing_record& d, u32 active, u64 site, u32 line,
                                           u32 step, moment when, gather_scope gather,
                                           bool chosen) {
  channel& ch = *this_channel();
  const bool has_trigger = ch.options.trigger.active;
  admit(ch,
        {{site, {}, line},
         when,
         step,
         has_trigger ? gather_scope::none : gather,
         has_trigger || chosen},
        this_thread(active), d.sender);
}

DEBUG_PRINT_COLD_FN void add_sender(outgoing_record& d) {
  machine::keep_in_memory(&d);
  const ticket& t = d.sender;
  record_header& header = d.header;
  d.to = &this_channel()->records;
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
}

// Whether a trigger wants this thread to check the elements. What a whole block or grid sees alike
// is left to its first thread.
DEBUG_PRINT_COLD_FN bool should_check(const outgoing_record& d) {
  machine::keep_in_memory(&d);
  const record_header& header = d.header;
  return this_channel()->options.trigger.applies_to(header) &&
         (header.when != moment::sync || header.space != memory_space::shared ||
          header.linear_thread == 0) &&
         (d.counts.selected <= max_solo_scan || is_first_thread());
}

template <class Reader> DEBUG_PRINT_COLD_FN void send_described(outgoing_record& d) {
  add_sender(d);
  slice_axes(d);
  elide_axes(d, max_solo_scan);
  if (this_channel()->options.trigger.active) {
    if (!should_check(d))
      return;
    d.scanned = 0;
    find_offender(Reader{}, d, 1);
    if (d.scanned >= d.counts.selected ||
        machine::add(&d.sender.entry->admitted[0][0], 1) >= this_channel()->options.limit)
      return;
    focus_on_offender(d);
  }
  // Whoever sees this flag takes a later position than the record that carried the text.
  if (machine::load(&d.sender.entry->described) != 0)
    d.texts[site_text].size = 0;
  lay_out(d, Reader::verbatim(d));
  if (send<record_source<Reader>>(d) && d.header.text_bytes[site_text] != 0)
    machine::store(&d.sender.entry->described, 1);
}

// Sends the record of a thread that has been admitted. `copied` says that the view shows a copy of
// an object that has no address of its own.
template <class View, class Options>
DEBUG_PRINT_DEVICE_FN void send_record(outgoing_record_for<View>& record, const request& r,
                                       const Options& options, const View& view, bool copied) {
  const record_texts<View> texts(r, options, view);
  start_record<Options>(record, r, view, texts);
  if (copied) {
    record.front.header.space = memory_space::registers;
    record.front.header.flags &= ~has_address;
  }
  send_described<reader_for<View>>(record.front);
}

// An object's bytes in memory of their own. Dumping the copy lets the original stay in registers.
template <class T> struct snapshot {
  alignas(alignof(T) > 16 ? alignof(T) : 16) u8 bytes[sizeof(T)];

  DEBUG_PRINT_DEVICE_FN const T& of(const T& object) {
    __builtin_memcpy(bytes, untyped(__builtin_addressof(object)), sizeof bytes);
    void* copy = bytes;
    asm volatile("" : "+l"(copy) : : "memory"); // or the optimizer would merge the two again
    return *static_cast<const T*>(copy);
  }
};

constexpr u64 max_snapshot_bytes = 4096;

} // namespace debug_print::detail
#endif

#endif

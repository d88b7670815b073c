// Dumps from inside a kernel, by the thread that reached the site.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_DUMP_H
#define DEBUG_PRINT_DETAIL_DEVICE_DUMP_H

#include "device_record.h"

// The runtime finds this by name in a kernel's module before the first launch, and sets it. It
// stays null while debug_print is off. Without relocatable device code, each file has its own.
extern "C" {
#if defined(__NVCC__) && !defined(__CUDACC_RDC__)
[[maybe_unused]] static __constant__ debug_print::detail::channel* debug_print_channel_v1;
#elif defined(__NVCC__) || defined(__CUDA_ARCH__)
inline __attribute__((constant)) debug_print::detail::channel* debug_print_channel_v1;
#endif
}

// A module says what it holds by the names of these kernels, which the runtime can list without
// making a call that fails, and so without alarming compute-sanitizer. There is one for each kernel
// that has annotations, with the key of its name; key 0 means that any kernel may reach one.
// `Parameters` is how many a kernel has if it can be probed (see probe.h), and otherwise 0.
#if defined(__NVCC__) || defined(__CUDA_ARCH__)
template <unsigned long Key, int Parameters>
__global__ void debug_print_marker_v1(debug_print::detail::channel** to) {
  *to = debug_print_channel_v1;
}
#define DEBUG_PRINT_MARKER(key, parameters)                                                        \
  template __global__ void debug_print_marker_v1<key, parameters>(debug_print::detail::channel**);
#else
#define DEBUG_PRINT_MARKER(key, parameters)
#endif

#ifndef DEBUG_PRINT_PLUGIN_INTERFACE
DEBUG_PRINT_MARKER(0, 0)
#endif

#ifdef __CUDA_ARCH__
namespace debug_print::detail {

DEBUG_PRINT_DEVICE_FN channel* this_channel() { return debug_print_channel_v1; }

// Whether another thread is known to be the one that dumps.
DEBUG_PRINT_DEVICE_FN bool has_lost(const channel& ch, u64 election) {
  const u64 seat = glance_at_seat(ch, grid_id(), election);
  u32 thread[3];
  u32 block[3];
  read_tid(thread);
  read_ctaid(block);
  if ((thread[0] | thread[1] | thread[2] | block[0] | block[1] | block[2]) == 0)
    return false;
  if (__builtin_expect(seat == leader_came, 1))
    return true;
  const thread_place place = this_thread(0);
  return seat != 0 && seat != candidacy(place.block, place.thread);
}

// Sends the record of a thread that has been admitted. `copied` says that the view shows a copy of
// an object that has no address of its own.
template <class View, class Options>
DEBUG_PRINT_DEVICE_FN void send_record(channel& ch, const ticket& t, const request& r,
                                       gather_scope gather, const Options& options,
                                       const View& view, bool copied) {
  record_front<items<View>::rank> front{};
  record_header& header = front.header;
  start_header<Options>(header, r);
  items<View>::describe(view, header, front.axes);
  machine::keep_in_memory(&front);
  if (copied)
    header.space = memory_space::registers;
  else if ((view.flags & has_address) != 0)
    header.space = space_of(view.address);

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
  header.gather = gather;
  header.pass = t.pass;
  header.flags |= t.counted_pass ? has_pass : 0;

  element_counts counts = select_elements(header, front.axes, ch.options.elements, max_solo_scan);
  const view_reader<View> reader{view, front.axes};
  if (const trigger& hunt = ch.options.hunt; hunt.active) {
    // What a whole block or grid sees alike is left to its first thread.
    const bool is_first = header.linear_thread == 0;
    if (!hunt.applies_to(facts_of(reader.type()), (header.flags & may_be_unwritten) != 0) ||
        (header.when == moment::sync && header.space == memory_space::shared && !is_first) ||
        (counts.selected > max_solo_scan && !(is_first && this_thread(0).block == 0)))
      return;
    const u64 position = find_offender(hunt, reader, counts.selected, 0, 1);
    if (position == counts.selected ||
        machine::add(&t.entry->admitted[0][0], 1) >= ch.options.limit)
      return;
    counts = focus_on(header, front.axes, position, ch.options.elements.edge);
  }
  if (copied)
    header.flags &= ~has_address;

  record_texts<View> texts(r, options, view);
  // Whoever sees this flag takes a later position than the record that carried the text.
  const bool described = machine::load(&t.entry->described) != 0;
  if (described)
    texts.slots[site_text].size = 0;

  record_source<view_reader<View>> source(header, texts.slots, reader, counts);
  message m{unnamed_message, header.launch.serial, source.items_end, true};
  u64* to_mark = described ? nullptr : &t.entry->described;
  machine::keep_in_memory(&source);
  machine::keep_in_memory(&m);
  machine::keep_in_memory(&to_mark);
  if (send(ch.records, m, source, source.run) && to_mark != nullptr)
    machine::store(to_mark, 1);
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

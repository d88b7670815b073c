// A kernel's tensor parameters, as the whole grid sees them.
//
// The plugin gives such a kernel a prologue, of which plugin/ptx/ makes kernels of their own. The one
// that runs before the launch evaluates the user's extents, and describes each view for the runtime's
// scan. A view that only its own accessor can read is sent by that kernel, and by one after.
#ifndef DEBUG_PRINT_DETAIL_WATCH_PROBE_H
#define DEBUG_PRINT_DETAIL_WATCH_PROBE_H

#include "watch.h"
#ifdef __CUDA_ARCH__
#include "../grid/parameter_bounds.h"
#endif

#ifdef DEBUG_PRINT_CUDA
namespace debug_print::detail {

template <class Watch>
inline constexpr bool is_grid_parameter = Watch::is_active && Watch::is_view && Watch::is_ungrouped;

#ifdef __CUDA_ARCH__

template <u32 Flags> DEBUG_PRINT_DEVICE_FN void note_flags() {
  asm volatile(DEBUG_PRINT_AT_FLAGS "%0" : : "n"(Flags));
}

DEBUG_PRINT_DEVICE_FN launch_slot* own_launch() {
  return announced_launch(*this_channel(), grid_id(), false);
}

DEBUG_PRINT_DEVICE_FN text copy_text(text from, char* to) {
  DEBUG_PRINT_ROLLED
  for (u32 i = 0; i < from.size; ++i)
    to[i] = from.data[i];
  return {to, from.size};
}

template <class View>
inline constexpr bool is_scannable = items<View>::strided && !items<View>::composite &&
                                     sizeof(record_texts<View>::values) <= scan_job::copied_bytes;

template <class View, class Options>
DEBUG_PRINT_DEVICE_FN void describe_parameter(const request& r, const Options& options,
                                              const View& view, bool at_init, bool at_exit) {
  launch_slot* const launch = is_first_thread() ? own_launch() : nullptr;
  if (launch == nullptr)
    return;
  if (launch->job_count == max_scanned_parameters) {
    machine::set_bits(&launch->trouble, parameters_missed);
    return;
  }
  scan_job& job = launch->jobs[launch->job_count++];
  record_header header{};
  start_header<Options>(header, r);
  items<View>::describe(view, header, job.axes);
  job.header = header;
  job.item_bits = items<View>::leaf_bits(view);
  job.first_bit = view.first_bit;
  job.at_init = at_init;
  job.at_exit = at_exit;
  const record_texts<View> texts(r, options, view);
  DEBUG_PRINT_UNROLLED
  for (int i = 0; i < text_slots; ++i)
    job.texts[i] = texts.slots[i];
  if constexpr (has_option<Options, title_tag> && !has_option<Options, literal_title>)
    job.texts[title_text] = copy_text(texts.slots[title_text], job.title);
  job.texts[layout_values] = copy_text(texts.slots[layout_values], job.layout_values);
}

template <class View, class Options>
DEBUG_PRINT_DEVICE_FN void send_parameter(const request& r, const Options& options,
                                          const View& view) {
  outgoing_record_for<View> record;
  outgoing_record& d = record.front;
  const record_texts<View> texts(r, options, view);
  start_record<Options>(record, r, view, texts);
  d.to = &this_channel()->records;
  d.sender.launch = own_launch();
  if (d.sender.launch == nullptr || !admit_grid(d))
    return;
  check_parameter(d, view);
  send_from_grid<reader_for<View>>(d, nctaid_x());
}

#endif

// moment::init or moment::exit in the kernels for the parameters, and else moment::statement.
DEBUG_PRINT_DEVICE_FN moment probe_moment() {
  u32 when = 0;
#ifdef __CUDA_ARCH__
  static_assert(moment::statement == moment{0});
  if constexpr (sites_are_compiled)
    asm volatile("mov.u32 %0, " DEBUG_PRINT_AT_MOMENT : "=r"(when));
#endif
  return static_cast<moment>(when);
}

// Each way on from the prologue's branch is cut off in the kernels that do not take it.
template <bool ForParameters> DEBUG_PRINT_DEVICE_FN void note_branch() {
#ifdef __CUDA_ARCH__
  if constexpr (sites_are_compiled && ForParameters)
    asm volatile(DEBUG_PRINT_AT_PARAMETERS : : : "memory");
  if constexpr (sites_are_compiled && !ForParameters)
    asm volatile(DEBUG_PRINT_AT_BODY : : : "memory");
#endif
}

// Stands for gridDim in a parameter's extents, since the kernel that evaluates them has its own.
DEBUG_PRINT_DEVICE_FN auto launched_grid() {
  u32 blocks[3] = {};
#ifdef __CUDA_ARCH__
  read_nctaid(blocks);
  if (probe_moment() != moment::statement)
    if (const launch_slot* launch = own_launch())
      __builtin_memcpy(blocks, launch->plan.grid, sizeof blocks);
#endif
  struct {
    u32 x, y, z;
  } grid{blocks[0], blocks[1], blocks[2]};
  return grid;
}

#ifdef __CUDA_ARCH__

// By default, a view of const elements is not dumped again after the kernel.
template <bool AtInit, bool AtExit, bool ExitByDefault, class T, class Options>
DEBUG_PRINT_DEVICE_FN void probe_view(const request& r, const Options& options, const T& object) {
  const auto view = sent_view(object, options);
  using View = bare<decltype(view)>;
  constexpr bool at_exit = AtExit || (ExitByDefault && !is_const<typename View::element_type>);
  if constexpr (is_scannable<View>) {
    note_flags<(AtInit ? scans_at_init : 0) | (at_exit ? scans_at_exit : 0)>();
    if (r.when == moment::init)
      describe_parameter(r, options, view, AtInit, at_exit);
  } else {
    note_flags<(AtInit ? sends_at_init : 0) | (at_exit ? sends_at_exit : 0)>();
    if (r.when == moment::init ? AtInit : at_exit)
      send_parameter(r, options, view);
  }
}

template <bool AtInit, bool AtExit, bool ExitByDefault, class Options> struct field_prober {
  const request& whole;
  const Options& options;

  template <class Field, class Name>
  DEBUG_PRINT_FN void operator()(const Field& field, const Name& name, u32 step) const {
    copied_title buffer; // NOLINT(*-member-init)
    const auto own = field_options<Field>(options, part_title<Name>{{}, name, buffer});
    if constexpr (is_for_whole_grid<Field, bare<decltype(own)>>) {
      request r = with_unwritten<Field, bare<decltype(own)>>(whole);
      r.step = step;
      probe_view<AtInit, AtExit, ExitByDefault>(r, own, field);
    }
  }
};

#endif

template <bool AtInit, bool AtExit, bool ExitByDefault, class Watch>
DEBUG_PRINT_DEVICE_FN void probe([[maybe_unused]] moment when, [[maybe_unused]] Watch& watch) {
#ifdef __CUDA_ARCH__
  if constexpr (is_grid_parameter<Watch> && sites_are_compiled) {
    probe_view<AtInit, AtExit, (ExitByDefault && !Watch::is_immutable)>(
        watch.request_for(when, watch.where.line, 0), watch.options, *watch.object);
  } else if constexpr (Watch::has_fields && sites_are_compiled) {
    using options = decltype(watch.options);
    const request r = watch.request_for(when, watch.where.line, 0);
    field_prober<AtInit, AtExit, ExitByDefault, options> prober{r, watch.options};
    for_each_tensor(*watch.object, whole_name<options>{r.where.name_and_file, watch.options}, 0,
                    prober);
  }
#endif
}

// In the twin: leaves `init` and `exit` to the kernels around it.
template <class Watch> DEBUG_PRINT_DEVICE_FN bool left_to_probes(Watch& watch) {
#if defined(__CUDA_ARCH__) && !defined(DEBUG_PRINT_HAS_ANCHOR)
  // With no host code, only the kernel itself can tell of a launch that the runtime did not see.
  if constexpr (is_grid_parameter<Watch> && sites_are_compiled)
    if (this_channel() != nullptr && is_first_thread())
      if (launch_slot* launch = find_launch(*this_channel(), this_thread(0));
          launch != nullptr && launch->plan.parameter_flags == 0 &&
          !is_muted(*this_channel(), *launch, watch.where))
        machine::set_bits(&launch->trouble, parameters_missed);
#endif
  watch.has_left = is_grid_parameter<Watch>;
  watch.leaves_views = true;
  return is_grid_parameter<Watch>;
}

} // namespace debug_print::detail

#define DEBUG_PRINT_PROBE(...)                                                                     \
  if (const auto debug_print_moment = ::debug_print_detail::probe_moment();                        \
      debug_print_moment != decltype(debug_print_moment){}) {                                      \
    ::debug_print_detail::note_branch<true>();                                                     \
    __VA_ARGS__ return;                                                                            \
  }                                                                                                \
  ::debug_print_detail::note_branch<false>();

#endif
#endif

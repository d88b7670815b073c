// Dumps from host code. The templates only describe the tensor; the runtime does the rest.
#ifndef DEBUG_PRINT_DETAIL_INJECT_HOST_DUMP_H
#define DEBUG_PRINT_DETAIL_INJECT_HOST_DUMP_H

#include "../view/byte_tracer.h"
#include "../view/derived.h"

namespace debug_print::detail {

template <class Read> using several_buffers = decltype(Read::borrows_several);
template <class Read> using own_layout = decltype(&Read::describe_layout);

inline void list_strides(host_request& request) {
  request.layout.count = 0;
  for (int i = 0; i < request.header.rank; ++i)
    request.layout.add(i, request.axes[i].extent, request.axes[i].stride);
}

template <class Options> host_request start_host_request(const request& r, const Options& options) {
  host_request host{};
  start_header<Options>(host.header, r);
  host.layout.count = -1;
  host.texts[site_text] = r.where.name_and_file;
  if constexpr (has_option<Options, title_tag>)
    host.texts[title_text] = options.title();
  if constexpr (has_option<Options, stream_option>) {
    host.has_stream = true;
    host.stream = options.handle;
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) || defined(__CUDA_API_PER_THREAD_DEFAULT_STREAM)
    if (host.stream == nullptr)
      host.stream = bit_copy<CUstream_st*>(u64{2}); // cudaStreamPerThread
#endif
  }
  return host;
}

// The view must outlive the request.
template <class View> void describe_to_host(const View& view, host_request& host) {
  using reader = items<View>;
  reader::describe(view, host.header, host.axes);
  host.layout.item_bits = reader::leaf_bits(view);
  host.layout.first_bit = view.first_bit;
  if constexpr (reader::strided) {
    list_strides(host);
  } else if constexpr (supports<typename View::read_type, own_layout> &&
                       reader::rank == View::rank) {
    view.read.describe_layout(host.layout);
  }
  if constexpr (!reader::strided || reader::composite) {
    host.view = &view;
    host.read = [](const void* erased, const i64* index, void* item) {
      reader::read(*static_cast<const View*>(erased), index, item);
    };
  }
  if constexpr (is_scattered<View>) {
    host.layout.count = host.layout.count < 0 ? linear_layout::scattered : host.layout.count;
    host.locate = [](const void* erased, const i64* index) {
      return reader::locate(*static_cast<const View*>(erased), index);
    };
  }
}

// Zero if only the runtime knows it.
template <class View> constexpr int rank_of_items() {
  if constexpr (is_same<View, none>)
    return 0;
  else
    return items<View>::rank;
}

template <class View> constexpr bool is_run_of_structs() {
  if constexpr (is_same<View, none>)
    return false;
  else
    return items<View>::composite &&
           (items<View>::strided || supports<typename View::read_type, own_layout>);
}

template <int Known, int Rank, class Get> constexpr bool masks_at_rank() {
  if constexpr (Known == 0 || Known == Rank)
    return takes_indices<Get, indices_to<Rank>>;
  else
    return false;
}

template <int Known, int Rank, class Get>
bool holds_at_rank([[maybe_unused]] const Get& get_mask, [[maybe_unused]] int rank,
                   [[maybe_unused]] const i64* index) {
  if constexpr (masks_at_rank<Known, Rank, Get>())
    return rank == Rank && mask_holds(get_mask, index, indices_to<Rank>{});
  else
    return false;
}

template <int Rank, class Get, int... Axes>
void add_mask(host_recipe& recipe, const Get& get_mask, indices<Axes...> /*ranks*/) {
  recipe.mask = &get_mask;
  recipe.holds = [](const void* erased, int rank, const i64* index) {
    return (holds_at_rank<Rank, Axes + 1>(*static_cast<const Get*>(erased), rank, index) || ...);
  };
  recipe.mask_ranks = ((masks_at_rank<Rank, Axes + 1, Get>() ? 2U << Axes : 0U) | ...);
}

// Calls send(&host) while the options' mask and scales are attached. `View` is `none` for a dynamic
// tensor.
DEBUG_PRINT_ANY_SIDE
template <class View, class Options, class Send>
auto send_with_recipe([[maybe_unused]] const Options& options, host_request& host, Send send) {
  host_recipe recipe{};
  if constexpr (has_option<Options, mask_tag>)
    add_mask<rank_of_items<View>()>(recipe, options.get_mask, indices_to<max_rank>{});
  if constexpr (is_run_of_structs<View>())
    recipe.trace_bytes = trace_bytes<typename items<View>::element>;
  if constexpr (derives_items<Options> || is_run_of_structs<View>())
    host.set_recipe(&recipe);
  if constexpr (has_option<Options, scales_tag>) {
    const auto& object = options.get_scales();
    const auto view = view_scales(options, object);
    host_request scales{};
    scales.layout.count = -1;
    describe_to_host(view, scales);
    scales.is_object =
        !scales_are_bare<Options> && storage_of<scales_object<Options>>() != storage::elsewhere;
    recipe.scales = &scales;
    recipe.map = map_scales(options, view, 0);
    return send(&host);
  } else {
    return send(&host);
  }
}

DEBUG_PRINT_ANY_SIDE
template <class View, class Options, class Send = decltype(&debug_print_dump_v1)>
auto dump_from_host(const request& r, const Options& options, const View& view, bool is_object,
                    Send send = debug_print_dump_v1) {
  host_request host = start_host_request(r, options);
  describe_to_host(view, host);
  const record_texts<View> texts(r, options, view);
  for (int i = 0; i < text_slots; ++i)
    host.texts[i] = texts.slots[i];
  // The runtime follows one buffer of a variable to its end.
  if constexpr (supports<typename View::read_type, several_buffers>) {
    if (view.read.borrows_several && view.status == view_status::ok &&
        (r.when == moment::exit || r.when == moment::write))
      host.header.status = view_status::tensors_may_be_freed;
  }
  host.is_object = is_object;
  if constexpr (items<View>::rank == 0)
    return send(&host);
  else
    return send_with_recipe<View>(options, host, send);
}

} // namespace debug_print::detail

#endif

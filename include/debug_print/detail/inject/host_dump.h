// Dumps from host code. The templates only describe the tensor; the runtime does the rest.
#ifndef DEBUG_PRINT_DETAIL_INJECT_HOST_DUMP_H
#define DEBUG_PRINT_DETAIL_INJECT_HOST_DUMP_H

#include "../abi/host_calls.h"
#include "../view/nested.h"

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

DEBUG_PRINT_ANY_SIDE
template <class View, class Options, class Send = decltype(&debug_print_dump_v1)>
auto dump_from_host(const request& r, const Options& options, const View& view, bool is_object,
                    Send send = debug_print_dump_v1) {
  using reader = items<View>;
  host_request host = start_host_request(r, options);
  reader::describe(view, host.header, host.axes);
  const record_texts<View> texts(r, options, view);
  for (int i = 0; i < text_slots; ++i)
    host.texts[i] = texts.slots[i];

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
  // The runtime follows one buffer of a variable to its end.
  if constexpr (supports<typename View::read_type, several_buffers>) {
    if (view.read.borrows_several && view.status == view_status::ok &&
        (r.when == moment::exit || r.when == moment::write))
      host.header.status = view_status::tensors_may_be_freed;
  }
  host.is_object = is_object;
  return send(&host);
}

} // namespace debug_print::detail

#endif

// What injected host code calls in the runtime.
#ifndef DEBUG_PRINT_DETAIL_ABI_HOST_CALLS_H
#define DEBUG_PRINT_DETAIL_ABI_HOST_CALLS_H

#include "linear_layout.h"
#include "wire_format.h"

struct CUstream_st;

namespace debug_print::detail {

struct host_request {
  record_header header;
  axis axes[max_rank];
  text texts[text_slots];

  linear_layout layout;

  // The type's own accessor; null if the layout is the whole truth.
  void (*read)(const void* view, const i64* index, void* item);
  const void* view;

  bool is_object;    // the items are the annotated object itself, and so can be read
  bool is_unlimited; // an explicit call, which stands for many sites
  bool has_stream;
  CUstream_st* stream;
};

// An annotation that the plugin saw, whether or not it ever runs.
struct known_site {
  site where;
  const char* title; // null if there is none, and empty if it is computed at run time
};

struct module_facts {
  const known_site* sites;
  u32 site_count;
  const void* cuda_runtime; // a function of the CUDA runtime, if this is CUDA code
  bool launches_wrapped;    // linked with the wrappers that a static CUDA runtime needs
};

} // namespace debug_print::detail

extern "C" {
DEBUG_PRINT_EXPORT void debug_print_dump_v1(debug_print::detail::host_request* request) noexcept;
DEBUG_PRINT_EXPORT void
debug_print_register_v1(const debug_print::detail::module_facts* facts) noexcept;
}

#endif

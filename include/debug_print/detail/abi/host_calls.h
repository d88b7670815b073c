// What injected host code calls in the runtime.
#ifndef DEBUG_PRINT_DETAIL_ABI_HOST_CALLS_H
#define DEBUG_PRINT_DETAIL_ABI_HOST_CALLS_H

#include "linear_layout.h"
#include "wire_format.h"

struct CUstream_st;

namespace debug_print::detail {

struct host_recipe;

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
  bool names_itself; // its title comes from the tensor, so the site does not know it
  CUstream_st* stream;

  // Where an item lies. Only a request whose layout is `scattered` has this field.
  item_place (*locate)(const void* view, const i64* index);

  // The requests of earlier releases end before this field, and all have zero in header.summaries.
  const host_recipe* recipe;
  DEBUG_PRINT_FN bool has_recipe() const { return header.summaries != 0; }
  DEBUG_PRINT_FN void set_recipe(const host_recipe* given) {
    recipe = given;
    header.summaries = given != nullptr ? 1 : 0;
  }
};

// What the runtime knows of a variable between its dumps.
struct kept_watch;

enum class exit_record : u8 { never, if_changed, always };

struct watch_facts {
  const void* object; // null if it lives as long as its scope
  exit_record exit;
  bool borrows;          // it points to elements that it does not own
  bool follows_elements; // they may be freed while the variable still points to them
};

// What is about to happen to a variable, or has just happened.
enum class look : u8 {
  start,
  write,
  exit,
  exit_if_changed,
  used,       // a statement has written it, which shows that it is still there
  reassigned, // it has a new value
  is_lost,    // only asks whether its values are gone
  moved,
  freed,
  replaced,     // moved or freed by a statement that assigns to it
  likely_freed, // under a condition, or by a callee whose body frees
  named_freed,  // by a callee that is known only by a name such as pool_free
  maybe_freed,  // by any other callee
};

// An annotation that the plugin saw, whether or not it ever runs.
struct known_site {
  site where;
  const char* title; // null if there is none, and empty if it is computed at run time
};

// What the plugin knows of a wildcard's site.
enum sweep_flags : u32 {
  after_write = 1,
  spells_infinity = 2, // so an infinite value is meant
};

// Host code calls the runtime from such a site only for a magnitude whose bits are at least `*floor`.
// The runtime points that at a word of its own, which it clears when the options change.
struct sweep_state {
  static constexpr u64 lowest = 0;
  const u64* floor = &lowest;
};

struct module_facts {
  const known_site* sites;
  u32 site_count;
  const void* cuda_runtime; // a function of the CUDA runtime, if this is CUDA code
  bool launches_wrapped;    // linked with the wrappers that a static CUDA runtime needs
  bool has_host_sites = false;
};

} // namespace debug_print::detail

extern "C" {
DEBUG_PRINT_EXPORT void debug_print_dump_v1(debug_print::detail::host_request* request) noexcept;
DEBUG_PRINT_EXPORT void
debug_print_register_v1(const debug_print::detail::module_facts* facts) noexcept;
DEBUG_PRINT_EXPORT void debug_print_sweep_v1(debug_print::detail::host_request* request,
                                             bool allows_infinity,
                                             debug_print::detail::sweep_state* state) noexcept;

// Null if the runtime is off.
DEBUG_PRINT_EXPORT debug_print::detail::kept_watch*
debug_print_keep_v1(const debug_print::detail::watch_facts* facts) noexcept;
DEBUG_PRINT_EXPORT bool
debug_print_object_is_freed_v1(const debug_print::detail::kept_watch* watch) noexcept;
// Returns whether the caller is to dump the variable now.
DEBUG_PRINT_EXPORT bool
debug_print_look_v1(debug_print::detail::kept_watch* watch, debug_print::detail::look event,
                    const debug_print::detail::host_request* request) noexcept;
// Ahead of a look at a release, where the variable's `when` does not hold.
DEBUG_PRINT_EXPORT void debug_print_decline_v1(debug_print::detail::kept_watch* watch) noexcept;
DEBUG_PRINT_EXPORT void debug_print_drop_v1(debug_print::detail::kept_watch* watch) noexcept;
}

#endif

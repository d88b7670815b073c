// What the Python module calls, and python/debug_print/_calls.py declares again. The module and the
// runtime are installed together, so unlike those of c_api.h, these may change.
#ifndef DEBUG_PRINT_PYTHON_CALLS_H
#define DEBUG_PRINT_PYTHON_CALLS_H

#include <debug_print/detail/abi/host_calls.h>
#include <dlpack/dlpack.h>

namespace debug_print::runtime {

// All about a dump but its tensor. Python keeps these, so that a call has few arguments to convert.
struct python_site {
  const char* name;
  const char* expression;
  const char* file;
  detail::u32 line;
  detail::u32 watch;             // see process/model_watches.h; 0 for none
  const detail::u16* watch_pass; // null for none
};

struct python_layout {
  DLTensor tensor; // with no address
  bool is_padded;  // an element that is narrower than a byte fills one
};

// Python's memory for a cuda::repeated_check. It is not aligned for one.
struct python_check {
  bool is_filled;
  char bytes[2047];
};

// `title` must outlive the request.
detail::host_request explicit_request(const detail::site& where, detail::text title, void* stream);

} // namespace debug_print::runtime

extern "C" {

// Starts the runtime. Returns where its `activity` is kept, or null if it is off for good.
DEBUG_PRINT_EXPORT const void* debug_print_start_v1() noexcept;

// Returns whether the filters let the dump through.
DEBUG_PRINT_EXPORT bool debug_print_dump_at_v1(const debug_print::runtime::python_site* at,
                                               const debug_print::runtime::python_layout* layout,
                                               void* data, void* stream) noexcept;

// The same for a watch with a trigger. It fills `kept` if the check can be repeated.
DEBUG_PRINT_EXPORT bool debug_print_check_at_v1(const debug_print::runtime::python_site* at,
                                                const debug_print::runtime::python_layout* layout,
                                                void* data, void* stream,
                                                debug_print::runtime::python_check* kept) noexcept;

// For a tensor of the same type, layout and device. Negative if it needs the call above instead.
DEBUG_PRINT_EXPORT int debug_print_check_again_v1(const debug_print::runtime::python_check* kept,
                                                  void* data, void* stream) noexcept;

// A DLTensor cannot say that it is sparse, or has no memory.
DEBUG_PRINT_EXPORT void debug_print_unread_v2(const debug_print::runtime::python_site* at,
                                              const debug_print::runtime::python_layout* layout,
                                              const char* reason) noexcept;

// All or none of them; see debug_print_set_option, and cuda/launch/changes.h for `in_capture`.
DEBUG_PRINT_EXPORT const char* debug_print_set_options_v1(int count, const char* const* variables,
                                                          const char* const* values,
                                                          bool in_capture) noexcept;
DEBUG_PRINT_EXPORT void debug_print_step_v1(long long step, bool in_capture) noexcept;

// Stores a new watch's number, which is 0 if the runtime is off. Returns null or a complaint.
DEBUG_PRINT_EXPORT const char* debug_print_watch_v1(const char* trigger, bool stops,
                                                    debug_print::detail::u32* number) noexcept;
DEBUG_PRINT_EXPORT const char*
debug_print_first_offender_v1(debug_print::detail::u32 watch) noexcept;

// Returns once the dumps that are queued so far have been printed. Not during a capture.
DEBUG_PRINT_EXPORT void debug_print_catch_up_v1() noexcept;
}

#endif

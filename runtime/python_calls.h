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

namespace cuda {
class repeated_dump;
}

struct python_object;

// The functions of Python's stable ABI that debug_print_again_v1 needs.
struct python_api {
  void* (*as_pointer)(python_object*);      // PyLong_AsVoidPtr
  python_object* (*from_long)(long);        // PyLong_FromLong
  void* (*release_interpreter)();           // PyEval_SaveThread
  void (*acquire_interpreter)(void* saved); // PyEval_RestoreThread
};

// `title` must outlive the request.
detail::host_request explicit_request(const detail::site& where, detail::text title, void* stream);

} // namespace debug_print::runtime

extern "C" {

// Starts the runtime. Returns where its `activity` is kept, or null if it is off for good.
DEBUG_PRINT_EXPORT const void* debug_print_start_v1() noexcept;

// Returns whether the filters let the dump through. Unless `kept` is null, it then gets what repeats
// the dump, if that can be done.
DEBUG_PRINT_EXPORT bool
debug_print_dump_at_v2(const debug_print::runtime::python_site* at,
                       const debug_print::runtime::python_layout* layout, void* data, void* stream,
                       debug_print::runtime::cuda::repeated_dump** kept) noexcept;
DEBUG_PRINT_EXPORT void
debug_print_forget_v1(debug_print::runtime::cuda::repeated_dump* kept) noexcept;

// The body of a built-in function, which costs less to call than one of ctypes. It takes three ints:
// a kept dump, the address of a tensor with the same type, layout and device, and a stream. It returns
// a repeated_dump::outcome. It is not noexcept, since an interpreter that ends unwinds its daemon threads.
DEBUG_PRINT_EXPORT debug_print::runtime::python_object*
debug_print_again_v1(debug_print::runtime::python_object* self,
                     debug_print::runtime::python_object* const* arguments, long count);
// Ahead of the first call of that.
DEBUG_PRINT_EXPORT void
debug_print_use_python_v1(const debug_print::runtime::python_api* api) noexcept;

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

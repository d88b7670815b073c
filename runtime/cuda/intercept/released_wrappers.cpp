// The entry of the wrappers that release 0.1.0 linked into programs. They pass each call of the CUDA
// runtime as a kind and eleven words, and do not say which call it is.
#include "cuda/intercept/handlers.h"
#include "cuda/launch/kernels.h"

#include <cstring>

namespace debug_print::runtime::cuda {

using word = std::uint64_t;

struct released_call {
  // The gaps are the driver's calls, which were never wrapped.
  enum class kinds : std::uint8_t {
    launch = 0,
    launch_extended = 1,
    expose_kernel_of_stub = 5,
    expose_kernel,
    look_up,
    look_up_by_version,
    add_node,
    edit_node,
    edit_instantiated_node,
    edit_any_node,
    edit_any_instantiated_node,
    begin_capture,
    end_capture,
    wait_for_event,
    reset = 18,
    wait,
  } kind;
  bool per_thread_stream;
  any_function* real;
  const runtime_api* runtime;
  std::array<word, 11> words;
};

namespace {

// x86-64 and AArch64 pass integers and pointers as one word, and a dim3 as two.
template <class T> T take(const word*& next) {
  T value{};
  std::memcpy(&value, next, sizeof value);     // NOLINT(bugprone-sizeof-expression)
  next += sizeof value > sizeof(word) ? 2 : 1; // NOLINT(bugprone-sizeof-expression)
  return value;
}

template <auto Handler, class... Parameters> int intercept_as(const released_call& call) {
  [[maybe_unused]] const word* next = call.words.data();
  const call_target target{call.real, call.runtime, call.per_thread_stream};
  // Braces evaluate from left to right.
  return handled_call<Handler, Parameters...>{target, take<Parameters>(next)...}.run();
}

// For a kind of several signatures. Passing on more words than the caller gave is harmless.
template <auto Handler, class First = word, class Second = word>
int intercept_as_words(const released_call& call) {
  return intercept_as<Handler, First, Second, word, word, word, word, word, word, word>(call);
}

// It may be a cooperative one, so nothing can be launched in its place.
void launch_of_unknown_form(intercepted_call& call, const void* kernel) {
  if (find_kernel(call.owner(), kernel, call.runtime()))
    warn_once("annotated kernels print nothing, because they were linked with an older "
              "debug_print; rebuild them");
}

int intercept_released(const released_call& call) {
  using kinds = released_call::kinds;
  switch (call.kind) {
  case kinds::launch:
    return intercept_as<launch_of_unknown_form, DEBUG_PRINT_RUNTIME_LAUNCH>(call);
  case kinds::launch_extended:
    return intercept_as<launch_extended, const runtime_extended_launch*, const void*, void**>(call);
  case kinds::expose_kernel_of_stub:
    return intercept_as<expose_kernel_of_stub, void**, const void*>(call);
  case kinds::expose_kernel:
    return intercept_as_words<expose_kernel, void**>(call);
  case kinds::look_up:
  case kinds::look_up_by_version:
    return intercept_as_words<look_up, const char*, void**>(call);
  case kinds::add_node:
    return intercept_as_words<add_node, void**>(call);
  case kinds::edit_node:
    return intercept_as<edit_node<const kernel_node>, void*, const kernel_node*>(call);
  case kinds::edit_instantiated_node:
    return intercept_as<edit_instantiated_node<const kernel_node>, void*, void*,
                        const kernel_node*>(call);
  case kinds::edit_any_node:
    return intercept_as<edit_node<any_node>, void*, any_node*>(call);
  case kinds::edit_any_instantiated_node:
    return intercept_as<edit_instantiated_node<any_node>, void*, void*, any_node*>(call);
  case kinds::begin_capture:
    return intercept_as_words<begin_capture, stream_handle>(call);
  case kinds::end_capture:
    return intercept_as_words<end_capture, stream_handle>(call);
  case kinds::wait_for_event:
    return intercept_as_words<wait_for_event, stream_handle>(call);
  case kinds::reset:
    return intercept_as<reset_current_device>(call);
  case kinds::wait:
    break;
  }
  return intercept_as_words<wait>(call);
}

} // namespace
} // namespace debug_print::runtime::cuda

extern "C" __attribute__((visibility("default"))) int
debug_print_intercept_v1(const debug_print::runtime::cuda::released_call* call) noexcept {
  return debug_print::runtime::cuda::intercept_released(*call);
}

// The list of calls.h as data: for each symbol, its interceptor and the hooks that lead to it.
#ifndef DEBUG_PRINT_CUDA_INTERCEPT_CALL_TABLE_H
#define DEBUG_PRINT_CUDA_INTERCEPT_CALL_TABLE_H

#include "cuda/intercept/calls.h"

#include <span>
#include <string>
#include <string_view>

namespace debug_print::runtime::cuda {

// A function of the call's own signature, which stands for one real function.
struct hook {
  any_function* function;
  call_target target; // its `real` is null while the hook is unused
  runtime_api runtime;
};

struct known_call {
  const char* name;   // as cuGetProcAddress takes it
  std::string symbol; // with the suffixes of its version and of its default stream
  int since;          // the release of CUDA to look it up for; zero for the CUDA runtime's calls
  bool per_thread_stream;
  any_function* interceptor;
  std::span<hook> hooks;

  bool is_drivers() const { return since != 0; }
};

std::span<const known_call> known_calls();

// Null if the call is not intercepted.
const known_call* call_named(std::string_view symbol);

} // namespace debug_print::runtime::cuda

#endif

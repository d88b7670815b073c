// Linked into each program or library, with --wrap, to intercept the calls to a static CUDA runtime.
#include "cuda/intercept/calls.h"

using namespace debug_print::runtime::cuda; // NOLINT(google-build-using-namespace)

// NOLINTBEGIN(*-reserved-identifier, readability-identifier-naming): the linker's and CUDA's names
extern "C" {

// The references to the wrapped functions are weak, since not every release of CUDA has them all.
#define DEBUG_PRINT_DECLARE(name, ...) __attribute__((weak)) any_function __real_##name;
DEBUG_PRINT_RUNTIME_CALLS(DEBUG_PRINT_DECLARE)

int cudaPeekAtLastError();
int cudaGetLastError();
int cudaGetDevice(int* device);
int cudaSetDevice(int device);

extern const char debug_print_wrapped_v1 = 1;

static int get_function(void** function, const void* symbol) {
  return __real_cudaGetFuncBySymbol(reinterpret_cast<word>(function),
                                    reinterpret_cast<word>(symbol), 0, 0, 0, 0, 0, 0, 0, 0, 0);
}

static constexpr runtime_api own_runtime{get_function, cudaPeekAtLastError, cudaGetLastError,
                                         cudaGetDevice, cudaSetDevice};

#define DEBUG_PRINT_WRAP(name, kind, per_thread)                                                   \
  int __wrap_##name(DEBUG_PRINT_WORD_PARAMETERS) {                                                 \
    intercepted_call call{                                                                         \
        call_kind::kind, per_thread, __real_##name, &own_runtime, {DEBUG_PRINT_WORDS}};            \
    return debug_print_intercept_v1(&call);                                                        \
  }
DEBUG_PRINT_RUNTIME_CALLS(DEBUG_PRINT_WRAP)
}
// NOLINTEND(*-reserved-identifier, readability-identifier-naming)

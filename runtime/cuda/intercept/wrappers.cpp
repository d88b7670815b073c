// Linked into each program or library, with --wrap, to intercept the calls to a static CUDA runtime.
// It needs nothing of the C++ library, so that a C compiler can link it.
#include "cuda/intercept/calls.h"

using namespace debug_print::runtime::cuda; // NOLINT(google-build-using-namespace)

// Applies F to each type and a name for it.
#define DEBUG_PRINT_EACH(F, ...) __VA_OPT__(DEBUG_PRINT_EACH_1(F, __VA_ARGS__))
#define DEBUG_PRINT_EACH_1(F, type, ...) F(type, a) __VA_OPT__(, DEBUG_PRINT_EACH_2(F, __VA_ARGS__))
#define DEBUG_PRINT_EACH_2(F, type, ...) F(type, b) __VA_OPT__(, DEBUG_PRINT_EACH_3(F, __VA_ARGS__))
#define DEBUG_PRINT_EACH_3(F, type, ...) F(type, c) __VA_OPT__(, DEBUG_PRINT_EACH_4(F, __VA_ARGS__))
#define DEBUG_PRINT_EACH_4(F, type, ...) F(type, d) __VA_OPT__(, DEBUG_PRINT_EACH_5(F, __VA_ARGS__))
#define DEBUG_PRINT_EACH_5(F, type, ...) F(type, e) __VA_OPT__(, DEBUG_PRINT_EACH_6(F, __VA_ARGS__))
#define DEBUG_PRINT_EACH_6(F, type, ...) F(type, f) __VA_OPT__(, DEBUG_PRINT_EACH_7(F, __VA_ARGS__))
#define DEBUG_PRINT_EACH_7(F, type, ...) F(type, g) __VA_OPT__(, DEBUG_PRINT_EACH_8(F, __VA_ARGS__))
#define DEBUG_PRINT_EACH_8(F, type, ...) F(type, h) __VA_OPT__(, DEBUG_PRINT_EACH_9(F, __VA_ARGS__))
#define DEBUG_PRINT_EACH_9(F, type) F(type, i)
#define DEBUG_PRINT_PARAMETER(type, name) type name
#define DEBUG_PRINT_ARGUMENT(type, name) name

// NOLINTBEGIN(readability-identifier-naming): the linker's and CUDA's names
extern "C" {

__attribute__((weak)) int __real_cudaGetFuncBySymbol(void** function, const void* symbol);
int cudaPeekAtLastError();
int cudaGetLastError();
int cudaGetDevice(int* device);
int cudaSetDevice(int device);

extern const char debug_print_wrapped_v1 = 1;
}

namespace {

constexpr runtime_api own_runtime{__real_cudaGetFuncBySymbol, cudaPeekAtLastError, cudaGetLastError,
                                  cudaGetDevice, cudaSetDevice};

template <class... Parameters>
int pass_on(const char* symbol, any_function*& remembered, bool per_thread_stream,
            int (*real)(Parameters...), Parameters... arguments) {
  any_function* found = __atomic_load_n(&remembered, __ATOMIC_RELAXED);
  if (found == nullptr) {
    found = debug_print_interceptor_v2(symbol);
    __atomic_store_n(&remembered, found, __ATOMIC_RELAXED);
  }
  if (found == nullptr)
    return real(arguments...);
  const call_target target{reinterpret_cast<any_function*>(real), &own_runtime, per_thread_stream};
  return reinterpret_cast<interceptor<Parameters...>*>(found)(target, arguments...);
}

} // namespace

// The references to the wrapped functions are weak, since not every release of CUDA has them all.
// So are the wrappers, since a program may wrap a call itself.
#define DEBUG_PRINT_WRAP(symbol, per_thread_stream, ...)                                           \
  extern "C" __attribute__((weak)) int __real_##symbol(__VA_ARGS__);                               \
  extern "C" __attribute__((weak)) int __wrap_##symbol(                                            \
      DEBUG_PRINT_EACH(DEBUG_PRINT_PARAMETER, __VA_ARGS__)) {                                      \
    static any_function* remembered = nullptr;                                                     \
    return pass_on(#symbol, remembered, per_thread_stream,                                         \
                   __real_##symbol __VA_OPT__(, )                                                  \
                       DEBUG_PRINT_EACH(DEBUG_PRINT_ARGUMENT, __VA_ARGS__));                       \
  }
#define DEBUG_PRINT_WRAP_SECOND(...)
#define DEBUG_PRINT_WRAP_SECOND_ptsz DEBUG_PRINT_WRAP
#define DEBUG_PRINT_WRAP_SECOND_ptds DEBUG_PRINT_WRAP
#define DEBUG_PRINT_WRAP_BOTH(name, suffix, handler, ...)                                          \
  DEBUG_PRINT_WRAP(name, false, __VA_ARGS__)                                                       \
  DEBUG_PRINT_WRAP_SECOND##suffix(name##suffix, true, __VA_ARGS__)

DEBUG_PRINT_RUNTIME_CALLS(DEBUG_PRINT_WRAP_BOTH)
DEBUG_PRINT_FORMER_RUNTIME_CALLS(DEBUG_PRINT_WRAP_BOTH)
// NOLINTEND(readability-identifier-naming)

// The interface of the fake driver and of the fake CUDA runtime. Most of it comes from the runtime's
// own tables, which declarations.cpp has compared with CUDA's.
#ifndef DEBUG_PRINT_TEST_FAKE_CUDA_H
#define DEBUG_PRINT_TEST_FAKE_CUDA_H

#include "cuda/driver/driver.h"
#include "cuda/intercept/calls.h"

// NOLINTBEGIN(google-build-using-namespace)
using namespace debug_print::runtime;
using namespace debug_print::runtime::cuda;
// NOLINTEND(google-build-using-namespace)

namespace error {
constexpr int invalid_value = 1;
constexpr int out_of_memory = 2;
constexpr int invalid_context = 201;
constexpr int invalid_handle = 400;
constexpr int not_found = 500;
constexpr int illegal_address = 700;
constexpr int out_of_resources = 701;
constexpr int capture_unsupported = 900;
constexpr int capture_invalidated = 901;
} // namespace error

constexpr u64 fake_site = 77; // the id of the one site that the fake GPU knows; see adder.h

// Expands to its other arguments for a row whose handler is `wait`, and else to nothing.
#define ONLY_IF_WAIT(handler, ...) FAKE_SECOND(FAKE_IS_##handler, FAKE_DROP, )(__VA_ARGS__)
#define FAKE_IS_wait , FAKE_KEEP
#define FAKE_SECOND(...) FAKE_SECOND_OF(__VA_ARGS__)
#define FAKE_SECOND_OF(first, second, ...) second
#define FAKE_KEEP(...) __VA_ARGS__
#define FAKE_DROP(...)

#pragma GCC visibility push(default)
extern "C" {
#define FAKE_FUNCTION(name, version, ...) int name##version(__VA_ARGS__);
#define FAKE_RUNTIME_CALL(name, per_thread, handler, ...)                                          \
  int name(__VA_ARGS__);                                                                           \
  int name##per_thread(__VA_ARGS__);
#define FAKE_DRIVER_CALL(name, version, since, ...) FAKE_RUNTIME_CALL(name##version, __VA_ARGS__)
DEBUG_PRINT_DRIVER_FUNCTIONS(FAKE_FUNCTION)
DEBUG_PRINT_DRIVER_CALLS(FAKE_DRIVER_CALL)
DEBUG_PRINT_RUNTIME_CALLS(FAKE_RUNTIME_CALL)

int cuCtxCreate_v2(context_handle* context, unsigned flags, int device);
int cuCtxSetCurrent(context_handle context);
int cuLibraryLoadData(void** library, const void* code); // without the options
int cuMemAddressReserve(device_address* address, size_t size);
int cuMemMap(device_address address, size_t size);
int cuMemSetAccess(device_address address, size_t size);
int cudaGetDevice(int* device);
int cudaGetLastError();
int cudaPeekAtLastError();
int cudaSetDevice(int device);

// What has no counterpart in CUDA.
void* fake_green_context(int device);
void fake_allow_pageable_access();
void fake_be_hopper();
void fake_pin_write_combined(void* memory, size_t size);
void fake_queue_fault(int status); // the work that is queued so far ends with it
void fake_hold_work(bool held);    // while held, queries say that it is not ready
void fake_limit_threads(function_handle function, int threads);
void fake_limit_shared(function_handle function, int dynamic_bytes);
void fake_log_launches(bool on);
void fake_log_replays(bool on);
}
#pragma GCC visibility pop

#endif

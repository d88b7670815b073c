// A thin CUDA runtime. Like the real one, it finds the driver's functions by dlsym, so that a call
// which is not intercepted here is not intercepted at all.
#include "cuda.h"

#include <dlfcn.h>

#define DRIVER(name) reinterpret_cast<decltype(&name)>(dlsym(driver(), #name))

namespace {

void* driver() { return dlopen("libcuda.so.1", RTLD_LAZY); }

thread_local int current_device = 0;

// Makes the device's primary context current, unless a usable context is.
void start() {
  context_handle context = nullptr;
  unsigned long long id = 0;
  DRIVER(cuCtxGetCurrent)(&context);
  if (context == nullptr || DRIVER(cuCtxGetId)(context, &id) != cu::success)
    cudaSetDevice(current_device);
}

stream_handle or_own(stream_handle stream) {
  return stream != nullptr ? stream : bit_copy<stream_handle>(cu::stream_per_thread);
}

} // namespace

int cudaGetLastError() { return cu::success; }
int cudaPeekAtLastError() { return cu::success; }

int cudaGetDevice(int* device) {
  *device = current_device;
  return cu::success;
}

int cudaSetDevice(int device) {
  context_handle context = nullptr;
  DRIVER(cuDevicePrimaryCtxRetain)(&context, current_device = device);
  return DRIVER(cuCtxSetCurrent)(context);
}

int cudaDeviceReset() { return DRIVER(cuDevicePrimaryCtxReset_v2)(current_device); }
int cudaLibraryUnload(void* library) { return DRIVER(cuLibraryUnload)(library); }

int cudaLibraryGetKernel(void** kernel, void* library, const char* name) {
  return DRIVER(cuLibraryGetKernel)(kernel, library, name);
}

// The tests name kernels by their handles, and have no stubs.
int cudaGetFuncBySymbol(void** /*function*/, const void* /*stub*/) { return error::not_found; }

int cudaLaunchKernel(const void* kernel, dimensions grid, dimensions block, void** arguments,
                     size_t shared_bytes, stream_handle stream) {
  start();
  return DRIVER(cuLaunchKernel)(bit_copy<function_handle>(kernel), grid[0], grid[1], grid[2],
                                block[0], block[1], block[2], static_cast<unsigned>(shared_bytes),
                                stream, arguments, nullptr);
}

int cudaLaunchKernel_ptsz(const void* kernel, dimensions grid, dimensions block, void** arguments,
                          size_t shared_bytes, stream_handle stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, or_own(stream));
}

int cudaLaunchCooperativeKernel(const void* kernel, dimensions grid, dimensions block,
                                void** arguments, size_t shared_bytes, stream_handle stream) {
  start();
  return DRIVER(cuLaunchCooperativeKernel)(bit_copy<function_handle>(kernel), grid[0], grid[1],
                                           grid[2], block[0], block[1], block[2],
                                           static_cast<unsigned>(shared_bytes), stream, arguments);
}

int cudaLaunchKernelExC(const runtime_extended_launch* c, const void* kernel, void** arguments) {
  start();
  const driver_extended_launch config{
      c->grid,   c->block,      static_cast<unsigned>(c->shared_bytes),
      c->stream, c->attributes, c->attribute_count};
  return DRIVER(cuLaunchKernelEx)(&config, bit_copy<function_handle>(kernel), arguments, nullptr);
}

int cudaGraphKernelNodeGetParams(void* node, kernel_node* parameters) {
  driver_kernel_node all{};
  const int status = DRIVER(cuGraphKernelNodeGetParams_v2)(node, &all);
  *parameters = all.launch;
  return status;
}

int cudaGraphKernelNodeSetParams(void* node, const kernel_node* parameters) {
  const driver_kernel_node all{*parameters, nullptr, nullptr};
  return DRIVER(cuGraphKernelNodeSetParams_v2)(node, &all);
}

int cudaStreamBeginCapture(stream_handle stream, int mode) {
  return DRIVER(cuStreamBeginCapture_v2)(stream, mode);
}

int cudaStreamBeginCapture_ptsz(stream_handle stream, int mode) {
  return DRIVER(cuStreamBeginCapture_v2_ptsz)(stream, mode);
}

int cudaStreamEndCapture(stream_handle stream, graph_handle* graph) {
  return DRIVER(cuStreamEndCapture)(stream, graph);
}

int cudaStreamEndCapture_ptsz(stream_handle stream, graph_handle* graph) {
  return DRIVER(cuStreamEndCapture_ptsz)(stream, graph);
}

int cudaStreamWaitEvent(stream_handle stream, event_handle event, unsigned flags) {
  return DRIVER(cuStreamWaitEvent)(stream, event, flags);
}

int cudaStreamDestroy(stream_handle stream) { return DRIVER(cuStreamDestroy_v2)(stream); }

int cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned release, u64 flags,
                                     int* how) {
  return DRIVER(cuGetProcAddress_v2)(name, function, static_cast<int>(release), flags, how);
}

int cudaGetDriverEntryPointByVersion_ptsz(const char* name, void** function, unsigned release,
                                          u64 flags, int* how) {
  return cudaGetDriverEntryPointByVersion(name, function, release,
                                          flags == 0 ? cu::look_up_per_thread : flags, how);
}

// The calls that only wait.
#define FAKE_WAIT(symbol, ...)                                                                     \
  int symbol(__VA_ARGS__) { return DRIVER(cuCtxSynchronize)(); }
#define FAKE_WAIT_SECOND(...)
#define FAKE_WAIT_SECOND_ptsz FAKE_WAIT
#define FAKE_WAIT_SECOND_ptds FAKE_WAIT
#define FAKE_WAIT_BOTH(name, per_thread, ...)                                                      \
  FAKE_WAIT(name, __VA_ARGS__) FAKE_WAIT_SECOND##per_thread(name##per_thread, __VA_ARGS__)
#define FAKE_IF_WAIT(name, per_thread, handler, ...)                                               \
  ONLY_IF_WAIT(handler, FAKE_WAIT_BOTH(name, per_thread, __VA_ARGS__))
DEBUG_PRINT_RUNTIME_CALLS(FAKE_IF_WAIT)

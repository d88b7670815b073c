// The part of the CUDA driver's interface that the runtime uses.
//
// It goes through the driver, and finds it at run time, so that it works beside any CUDA runtime,
// leaves that runtime's error state alone, and builds and loads where there is no CUDA at all.
#ifndef DEBUG_PRINT_CUDA_DRIVER_DRIVER_H
#define DEBUG_PRINT_CUDA_DRIVER_DRIVER_H

#include "core/record.h"
#include "cuda/driver/types.h"

#include <functional>
#include <stdexcept>

namespace debug_print::runtime::cuda {

#define DEBUG_PRINT_DRIVER_FUNCTIONS(X)                                                            \
  X(cuCtxFromGreenCtx, , context_handle*, void*)                                                   \
  X(cuCtxGetCurrent, , context_handle*)                                                            \
  X(cuCtxGetDevice, , int*)                                                                        \
  X(cuCtxGetId, , context_handle, unsigned long long*)                                             \
  X(cuCtxGetLimit, , size_t*, int)                                                                 \
  X(cuCtxPopCurrent, _v2, context_handle*)                                                         \
  X(cuCtxPushCurrent, _v2, context_handle)                                                         \
  X(cuCtxRecordEvent, , context_handle, event_handle)                                              \
  X(cuCtxSetLimit, , int, size_t)                                                                  \
  X(cuCtxWaitEvent, , context_handle, event_handle)                                                \
  X(cuDeviceGetAttribute, , int*, int, int)                                                        \
  X(cuDevicePrimaryCtxGetState, , int, unsigned*, int*)                                            \
  X(cuDevicePrimaryCtxRelease, _v2, int)                                                           \
  X(cuDevicePrimaryCtxRetain, , context_handle*, int)                                              \
  X(cuEventCreate, , event_handle*, unsigned)                                                      \
  X(cuEventQuery, , event_handle)                                                                  \
  X(cuEventRecord, , event_handle, stream_handle)                                                  \
  X(cuFuncGetAttribute, , int*, int, function_handle)                                              \
  X(cuFuncGetModule, , module_handle*, function_handle)                                            \
  X(cuFuncGetName, , const char**, function_handle)                                                \
  X(cuFuncGetParamInfo, , function_handle, size_t, size_t*, size_t*)                               \
  X(cuFuncSetAttribute, , function_handle, int, int)                                               \
  X(cuGetErrorName, , int, const char**)                                                           \
  X(cuGetProcAddress, _v2, const char*, void**, int, u64, int*)                                    \
  X(cuGraphAddKernelNode, _v2, void**, graph_handle, const void*, size_t,                          \
    const driver_kernel_node*)                                                                     \
  X(cuGraphCreate, , graph_handle*, unsigned)                                                      \
  X(cuGraphDestroy, , graph_handle)                                                                \
  X(cuGraphExecGetFlags, , void*, std::uint64_t*)                                                  \
  X(cuGraphExecKernelNodeSetParams, _v2, void*, void*, const driver_kernel_node*)                  \
  X(cuGraphGetNodes, , graph_handle, void**, size_t*)                                              \
  X(cuGraphKernelNodeGetParams, _v2, void*, driver_kernel_node*)                                   \
  X(cuGraphKernelNodeSetParams, _v2, void*, const driver_kernel_node*)                             \
  X(cuGraphMemAllocNodeGetParams, , void*, allocation_node*)                                       \
  X(cuGraphNodeGetDependencies, _v2, void*, void**, void*, size_t*)                                \
  X(cuGraphNodeGetDependentNodes, _v2, void*, void**, void*, size_t*)                              \
  X(cuGraphNodeGetType, , void*, int*)                                                             \
  X(cuGraphNodeSetEnabled, , void*, void*, unsigned)                                               \
  X(cuIpcGetMemHandle, , ipc_handle*, u64)                                                         \
  X(cuKernelGetFunction, , function_handle*, const void*)                                          \
  X(cuLaunchKernel, , function_handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    unsigned, stream_handle, void**, void**)                                                       \
  X(cuLaunchKernelEx, , const driver_extended_launch*, function_handle, void**, void**)            \
  X(cuMemAlloc, _v2, u64*, size_t)                                                                 \
  X(cuMemHostGetDevicePointer, _v2, u8**, void*, unsigned)                                         \
  X(cuMemHostRegister, _v2, void*, size_t, unsigned)                                               \
  X(cuMemcpyDtoHAsync, _v2, void*, u64, size_t, stream_handle)                                     \
  X(cuMemcpyHtoDAsync, _v2, u64, const void*, size_t, stream_handle)                               \
  X(cuMemsetD8Async, , u64, unsigned char, size_t, stream_handle)                                  \
  X(cuModuleEnumerateFunctions, , function_handle*, unsigned, module_handle)                       \
  X(cuModuleGetFunction, , function_handle*, module_handle, const char*)                           \
  X(cuModuleGetFunctionCount, , unsigned*, module_handle)                                          \
  X(cuModuleGetGlobal, _v2, u64*, size_t*, module_handle, const char*)                             \
  X(cuModuleLoadData, , module_handle*, const void*)                                               \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor, , int*, function_handle, int, size_t)             \
  X(cuPointerGetAttribute, , void*, int, u64)                                                      \
  X(cuPointerGetAttributes, , unsigned, const int*, void**, u64)                                   \
  X(cuStreamCreate, , stream_handle*, unsigned)                                                    \
  X(cuStreamDestroy, _v2, stream_handle)                                                           \
  X(cuStreamGetCaptureInfo, _v2, stream_handle, int*, u64*, graph_handle*, void*, size_t*)         \
  X(cuStreamGetCtx, _v2, stream_handle, context_handle*, void**)                                   \
  X(cuStreamGetId, , stream_handle, unsigned long long*)                                           \
  X(cuStreamSynchronize, , stream_handle)                                                          \
  X(cuStreamWaitEvent, , stream_handle, event_handle, unsigned)                                    \
  X(cuThreadExchangeStreamCaptureMode, , int*)

struct driver_api {
#define DEBUG_PRINT_MEMBER(name, suffix, ...) int (*name)(__VA_ARGS__);
  DEBUG_PRINT_DRIVER_FUNCTIONS(DEBUG_PRINT_MEMBER)
#undef DEBUG_PRINT_MEMBER
};

// Null until the program itself has loaded the driver.
const driver_api* loaded_driver();

// For code that runs only once there is one.
inline const driver_api& api() { return *loaded_driver(); }

const char* error_name(int status);

// Throws if a call failed.
void check(int status, std::string_view what);

// Makes a context current for a while.
class context_scope {
public:
  explicit context_scope(context_handle context);
  ~context_scope();
  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;
};

// Lets this thread allocate and synchronise without invalidating a capture.
class relaxed_capture_scope {
public:
  relaxed_capture_scope() { api().cuThreadExchangeStreamCaptureMode(&mode_); }
  ~relaxed_capture_scope() { api().cuThreadExchangeStreamCaptureMode(&mode_); }
  relaxed_capture_scope(const relaxed_capture_scope&) = delete;
  relaxed_capture_scope& operator=(const relaxed_capture_scope&) = delete;

private:
  int mode_ = cu::capture_mode_relaxed;
};

// The graph that the stream is being captured into, if any.
graph_handle capturing_graph(stream_handle stream);

// The same capture's id, which is unique for the life of the process, as a graph's handle is not.
std::optional<u64> capture_id(stream_handle stream);

// None if the graph cannot be read.
std::vector<void*> nodes_of(graph_handle graph);

int attribute_of(function_handle function, int attribute);

// Polls an event until it is done, or `gives_up` says so. Returns the last answer.
int poll_event(event_handle event, const std::function<bool()>& gives_up);

int launch_node(const kernel_node& launch, stream_handle stream);

} // namespace debug_print::runtime::cuda

#endif

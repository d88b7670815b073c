// The part of the CUDA driver's interface that the runtime uses.
//
// It goes through the driver, and finds it at run time, so that it works beside any CUDA runtime,
// leaves that runtime's error state alone, and builds and loads where there is no CUDA at all.
#ifndef DEBUG_PRINT_CUDA_DRIVER_DRIVER_H
#define DEBUG_PRINT_CUDA_DRIVER_DRIVER_H

#include "core/record.h"

#include <stdexcept>

struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUgraph_st;
struct CUmod_st;
struct CUstream_st;

namespace debug_print::runtime::cuda {

using context_handle = CUctx_st*;
using event_handle = CUevent_st*;
using function_handle = CUfunc_st*;
using graph_handle = CUgraph_st*;
using module_handle = CUmod_st*;
using stream_handle = CUstream_st*;

// The values of cuda.h's enumerators.
namespace cu {
constexpr int success = 0;
constexpr int not_ready = 600;
constexpr u64 stream_per_thread = 2;
constexpr u64 look_up_per_thread = 2;
constexpr unsigned stream_non_blocking = 1;
constexpr unsigned event_disable_timing = 2;
constexpr unsigned host_register_device_map = 2;
constexpr int capture_mode_relaxed = 2;
constexpr int capture_active = 1;
constexpr int multiprocessor_count = 16;
constexpr int max_threads_per_block = 0;
constexpr int local_bytes = 3;
constexpr int register_count = 4;
constexpr int max_dynamic_shared_bytes = 8;
constexpr int required_cluster_width = 11; // then height and depth
constexpr int pointer_context = 1;
constexpr int pointer_memory_type = 2;
constexpr int pointer_is_managed = 8;
constexpr int pointer_device = 9;
constexpr int pointer_range_start = 11;
constexpr int pointer_range_size = 12;
constexpr unsigned memory_type_host = 1;
constexpr int kernel_node_type = 0;
constexpr int allocation_node_type = 10;
} // namespace cu

// CUDA_MEM_ALLOC_NODE_PARAMS.
struct allocation_node {
  std::array<u64, 13> pool_and_access;
  u64 size;
  u64 address;
};

// cudaKernelNodeParams.
struct kernel_node {
  const void* function;
  std::array<u32, 3> grid;
  std::array<u32, 3> block;
  u32 shared_bytes;
  void** arguments;
  void** extra;
};

// CUDA_KERNEL_NODE_PARAMS.
struct driver_kernel_node {
  kernel_node launch;
  const void* kernel;
  context_handle context;

  const void* name() const { return launch.function != nullptr ? launch.function : kernel; }
};

// cudaGraphNodeParams and CUgraphNodeParams, for a node of cu::kernel_node_type.
struct any_node {
  int type;
  std::array<int, 3> reserved;
  driver_kernel_node kernel;
  std::array<u64, 21> rest;
};
static_assert(sizeof(any_node) == 256);

#define DEBUG_PRINT_DRIVER_FUNCTIONS(X)                                                            \
  X(cuCtxGetCurrent, , context_handle*)                                                            \
  X(cuCtxGetDevice, , int*)                                                                        \
  X(cuCtxGetId, , context_handle, unsigned long long*)                                             \
  X(cuCtxPopCurrent, _v2, context_handle*)                                                         \
  X(cuCtxPushCurrent, _v2, context_handle)                                                         \
  X(cuCtxRecordEvent, , context_handle, event_handle)                                              \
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
  X(cuGraphGetNodes, , graph_handle, void**, size_t*)                                              \
  X(cuGraphKernelNodeGetParams, _v2, void*, driver_kernel_node*)                                   \
  X(cuGraphMemAllocNodeGetParams, , void*, allocation_node*)                                       \
  X(cuGraphNodeGetDependencies, _v2, void*, void**, void*, size_t*)                                \
  X(cuGraphNodeGetDependentNodes, _v2, void*, void**, void*, size_t*)                              \
  X(cuGraphNodeGetType, , void*, int*)                                                             \
  X(cuKernelGetFunction, , function_handle*, const void*)                                          \
  X(cuLaunchKernel, , function_handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    unsigned, stream_handle, void**, void**)                                                       \
  X(cuMemAlloc, _v2, u64*, size_t)                                                                 \
  X(cuMemHostGetDevicePointer, _v2, u8**, void*, unsigned)                                         \
  X(cuMemHostRegister, _v2, void*, size_t, unsigned)                                               \
  X(cuMemcpyHtoDAsync, _v2, u64, const void*, size_t, stream_handle)                               \
  X(cuMemsetD8Async, , u64, unsigned char, size_t, stream_handle)                                  \
  X(cuModuleEnumerateFunctions, , function_handle*, unsigned, module_handle)                       \
  X(cuModuleGetFunction, , function_handle*, module_handle, const char*)                           \
  X(cuModuleGetFunctionCount, , unsigned*, module_handle)                                          \
  X(cuModuleGetGlobal, _v2, u64*, size_t*, module_handle, const char*)                             \
  X(cuModuleLoadData, , module_handle*, const void*)                                               \
  X(cuPointerGetAttributes, , unsigned, const int*, void**, u64)                                   \
  X(cuStreamCreate, , stream_handle*, unsigned)                                                    \
  X(cuStreamGetCaptureInfo, _v2, stream_handle, int*, u64*, graph_handle*, void*, size_t*)         \
  X(cuStreamGetCtx, , stream_handle, context_handle*)                                              \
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

struct allocation {
  u64 first;
  u64 last;
  context_handle context; // null for memory from a pool or mapped by hand
  int device;
  bool host_can_write; // pinned or managed
  bool is_pinned;
  bool in_graph; // it exists only while a graph runs
};

// The CUDA allocation that holds an address.
std::optional<allocation> allocation_at(u64 address);

// The same among the allocations that a graph under capture will make, on the current device.
std::optional<allocation> allocation_in(graph_handle graph, u64 address);

int attribute_of(function_handle function, int attribute);

} // namespace debug_print::runtime::cuda

#endif

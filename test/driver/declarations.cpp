// All that the runtime restates of CUDA's interface agrees with CUDA's own headers.
#define DEBUG_PRINT_BEFORE_12(...)
#include "cuda/driver/driver.h"
#include "cuda/intercept/calls.h"

// Declares every version of a function under the name of its symbol.
#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>
#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

#include <cstddef>
#include <type_traits>

// Only nvcc's own headers declare this one: crt/device_functions.h.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" cudaError_t __cudaLaunchKernel(cudaKernel_t, dim3, dim3, void**, size_t, cudaStream_t);

namespace debug_print::runtime::cuda {

// Structs.

template <class Ours, class Theirs> constexpr bool mirrors = false;

#define MIRRORS(ours, theirs)                                                                      \
  template <> constexpr bool mirrors<ours, theirs> = true;                                         \
  static_assert(sizeof(ours) == sizeof(theirs) && alignof(ours) == alignof(theirs));               \
  static_assert(std::is_trivially_copyable_v<ours> && std::is_trivially_copyable_v<theirs>)
#define AT(ours, our_field, theirs, their_field)                                                   \
  static_assert(offsetof(ours, our_field) == offsetof(theirs, their_field))
#define FIELD(ours, our_field, theirs, their_field)                                                \
  AT(ours, our_field, theirs, their_field);                                                        \
  static_assert(sizeof(decltype(std::declval<ours>().our_field)) ==                                \
                sizeof(decltype(std::declval<theirs>().their_field)))

MIRRORS(dimensions, dim3);
MIRRORS(u8*, CUdeviceptr);
MIRRORS(ipc_handle, CUipcMemHandle);

#define LAUNCH_ATTRIBUTE(theirs, their_value)                                                      \
  MIRRORS(launch_attribute, theirs);                                                               \
  FIELD(launch_attribute, id, theirs, id);                                                         \
  FIELD(launch_attribute, value, theirs, their_value)
LAUNCH_ATTRIBUTE(CUlaunchAttribute, value);
LAUNCH_ATTRIBUTE(cudaLaunchAttribute, val);

MIRRORS(runtime_extended_launch, cudaLaunchConfig_t);
FIELD(runtime_extended_launch, grid, cudaLaunchConfig_t, gridDim);
FIELD(runtime_extended_launch, block, cudaLaunchConfig_t, blockDim);
FIELD(runtime_extended_launch, shared_bytes, cudaLaunchConfig_t, dynamicSmemBytes);
FIELD(runtime_extended_launch, stream, cudaLaunchConfig_t, stream);
FIELD(runtime_extended_launch, attributes, cudaLaunchConfig_t, attrs);
FIELD(runtime_extended_launch, attribute_count, cudaLaunchConfig_t, numAttrs);

#define DRIVER_GEOMETRY(ours, theirs)                                                              \
  AT(ours, grid, theirs, gridDimX);                                                                \
  AT(ours, block, theirs, blockDimX);                                                              \
  FIELD(ours, shared_bytes, theirs, sharedMemBytes)

MIRRORS(driver_extended_launch, CUlaunchConfig);
DRIVER_GEOMETRY(driver_extended_launch, CUlaunchConfig);
FIELD(driver_extended_launch, stream, CUlaunchConfig, hStream);
FIELD(driver_extended_launch, attributes, CUlaunchConfig, attrs);
FIELD(driver_extended_launch, attribute_count, CUlaunchConfig, numAttrs);

MIRRORS(launch_on_one_device, CUDA_LAUNCH_PARAMS);
DRIVER_GEOMETRY(launch_on_one_device, CUDA_LAUNCH_PARAMS);
FIELD(launch_on_one_device, function, CUDA_LAUNCH_PARAMS, function);
FIELD(launch_on_one_device, stream, CUDA_LAUNCH_PARAMS, hStream);
FIELD(launch_on_one_device, arguments, CUDA_LAUNCH_PARAMS, kernelParams);

MIRRORS(allocation_node, CUDA_MEM_ALLOC_NODE_PARAMS);
FIELD(allocation_node, size, CUDA_MEM_ALLOC_NODE_PARAMS, bytesize);
FIELD(allocation_node, address, CUDA_MEM_ALLOC_NODE_PARAMS, dptr);

#define KERNEL_NODE(theirs, their_grid, their_block)                                               \
  FIELD(kernel_node, function, theirs, func);                                                      \
  AT(kernel_node, grid, theirs, their_grid);                                                       \
  AT(kernel_node, block, theirs, their_block);                                                     \
  FIELD(kernel_node, shared_bytes, theirs, sharedMemBytes);                                        \
  FIELD(kernel_node, arguments, theirs, kernelParams);                                             \
  FIELD(kernel_node, extra, theirs, extra)
#define DRIVER_KERNEL_NODE(theirs)                                                                 \
  MIRRORS(driver_kernel_node, theirs);                                                             \
  KERNEL_NODE(theirs, gridDimX, blockDimX);                                                        \
  FIELD(driver_kernel_node, kernel, theirs, kern);                                                 \
  FIELD(driver_kernel_node, context, theirs, ctx)
MIRRORS(kernel_node, cudaKernelNodeParams);
KERNEL_NODE(cudaKernelNodeParams, gridDim, blockDim);
KERNEL_NODE(cudaKernelNodeParamsV2, gridDim, blockDim);
MIRRORS(kernel_node, CUDA_KERNEL_NODE_PARAMS_v1);
KERNEL_NODE(CUDA_KERNEL_NODE_PARAMS_v1, gridDimX, blockDimX);
DRIVER_KERNEL_NODE(CUDA_KERNEL_NODE_PARAMS_v2);
DRIVER_KERNEL_NODE(CUDA_KERNEL_NODE_PARAMS_v3);

#define ANY_NODE(theirs)                                                                           \
  MIRRORS(any_node, theirs);                                                                       \
  FIELD(any_node, type, theirs, type);                                                             \
  AT(any_node, kernel, theirs, kernel)
ANY_NODE(CUgraphNodeParams);
ANY_NODE(cudaGraphNodeParams);

// Enumerators.

#define VALUE(ours, theirs) static_assert(cu::ours == +theirs)
VALUE(success, CUDA_SUCCESS);
VALUE(success, cudaSuccess);
VALUE(not_ready, CUDA_ERROR_NOT_READY);
VALUE(not_ready, cudaErrorNotReady);
VALUE(look_up_legacy, CU_GET_PROC_ADDRESS_LEGACY_STREAM);
VALUE(look_up_per_thread, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
VALUE(launch_buffer, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT);
VALUE(launch_buffer_size, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT);
VALUE(stream_non_blocking, CU_STREAM_NON_BLOCKING);
VALUE(event_disable_timing, CU_EVENT_DISABLE_TIMING);
VALUE(host_register_device_map, CU_MEMHOSTREGISTER_DEVICEMAP);
VALUE(capture_mode_relaxed, CU_STREAM_CAPTURE_MODE_RELAXED);
VALUE(capture_active, CU_STREAM_CAPTURE_STATUS_ACTIVE);
VALUE(multiprocessor_count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
VALUE(compute_capability_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
VALUE(pageable_memory_access, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
VALUE(stack_limit, CU_LIMIT_STACK_SIZE);
VALUE(heap_limit, CU_LIMIT_MALLOC_HEAP_SIZE);
VALUE(max_threads_per_block, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
VALUE(constant_bytes, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES);
VALUE(cluster_width, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
VALUE(local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
VALUE(register_count, CU_FUNC_ATTRIBUTE_NUM_REGS);
VALUE(max_dynamic_shared_bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
static_assert(cu::copied_attributes ==
              std::array<int, 6>{CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                                 CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
                                 CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
                                 CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH,
                                 CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
                                 CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE});
VALUE(pointer_context, CU_POINTER_ATTRIBUTE_CONTEXT);
VALUE(pointer_memory_type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
VALUE(pointer_is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED);
VALUE(pointer_device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
VALUE(pointer_range_start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
VALUE(pointer_range_size, CU_POINTER_ATTRIBUTE_RANGE_SIZE);
VALUE(pointer_on_device, CU_POINTER_ATTRIBUTE_DEVICE_POINTER);
VALUE(pointer_buffer_id, CU_POINTER_ATTRIBUTE_BUFFER_ID);
VALUE(pointer_is_mapped, CU_POINTER_ATTRIBUTE_MAPPED);
VALUE(pointer_access, CU_POINTER_ATTRIBUTE_ACCESS_FLAGS);
VALUE(pointer_pool, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE);
VALUE(pointer_mapping_size, CU_POINTER_ATTRIBUTE_MAPPING_SIZE);
VALUE(pointer_mapping_start, CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR);
VALUE(memory_type_host, CU_MEMORYTYPE_HOST);
VALUE(kernel_node_type, CU_GRAPH_NODE_TYPE_KERNEL);
VALUE(kernel_node_type, cudaGraphNodeTypeKernel);
VALUE(allocation_node_type, CU_GRAPH_NODE_TYPE_MEM_ALLOC);
VALUE(launched_by_device, CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH);
VALUE(launch_cooperative, CU_LAUNCH_ATTRIBUTE_COOPERATIVE);
VALUE(launch_cooperative, cudaLaunchAttributeCooperative);
VALUE(launch_cluster_dimensions, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
VALUE(launch_cluster_dimensions, cudaLaunchAttributeClusterDimension);
VALUE(launch_programmatic_serialization, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
VALUE(launch_programmatic_serialization, cudaLaunchAttributeProgrammaticStreamSerialization);
VALUE(launch_programmatic_event, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT);
VALUE(launch_programmatic_event, cudaLaunchAttributeProgrammaticEvent);
VALUE(launch_completion_event, CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT);
VALUE(launch_completion_event, cudaLaunchAttributeLaunchCompletionEvent);
VALUE(launch_device_updatable, CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE);
VALUE(launch_device_updatable, cudaLaunchAttributeDeviceUpdatableKernelNode);
// A cast from a pointer is no constant expression, but the compilers fold it here.
#define HANDLE(ours, theirs)                                                                       \
  static_assert(__builtin_constant_p((u64)theirs) ? (u64)theirs == cu::ours : false)
HANDLE(stream_legacy, CU_STREAM_LEGACY);
HANDLE(stream_per_thread, CU_STREAM_PER_THREAD);

static_assert(cu::fatal_errors ==
              std::array<int, 16>{CUDA_ERROR_ECC_UNCORRECTABLE, CUDA_ERROR_NVLINK_UNCORRECTABLE,
                                  CUDA_ERROR_CONTAINED, CUDA_ERROR_ILLEGAL_ADDRESS,
                                  CUDA_ERROR_LAUNCH_TIMEOUT, CUDA_ERROR_ASSERT,
                                  CUDA_ERROR_HARDWARE_STACK_ERROR, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                                  CUDA_ERROR_MISALIGNED_ADDRESS, CUDA_ERROR_INVALID_ADDRESS_SPACE,
                                  CUDA_ERROR_INVALID_PC, CUDA_ERROR_LAUNCH_FAILED,
                                  CUDA_ERROR_TENSOR_MEMORY_LEAK, CUDA_ERROR_MPS_CLIENT_TERMINATED,
                                  CUDA_ERROR_EXTERNAL_DEVICE, CUDA_ERROR_UNKNOWN});
static_assert(cu::fatal_errors ==
              std::array<int, 16>{
                  cudaErrorECCUncorrectable, cudaErrorNvlinkUncorrectable, cudaErrorContained,
                  cudaErrorIllegalAddress, cudaErrorLaunchTimeout, cudaErrorAssert,
                  cudaErrorHardwareStackError, cudaErrorIllegalInstruction,
                  cudaErrorMisalignedAddress, cudaErrorInvalidAddressSpace, cudaErrorInvalidPc,
                  cudaErrorLaunchFailure, cudaErrorTensorMemoryLeak, cudaErrorMpsClientTerminated,
                  cudaErrorExternalDevice, cudaErrorUnknown});

// Functions.

// NOLINTBEGIN(bugprone-branch-clone): it compares them once they are constants
template <class Ours, class Theirs> constexpr bool stands_for() {
  using ours = std::remove_cv_t<Ours>;
  using theirs = std::remove_cv_t<Theirs>;
  if constexpr (std::is_same_v<ours, theirs> || mirrors<ours, theirs>)
    return true;
  else if constexpr (std::is_pointer_v<ours> && std::is_pointer_v<theirs>)
    return std::is_void_v<std::remove_pointer_t<ours>> ||
           stands_for<std::remove_pointer_t<ours>, std::remove_pointer_t<theirs>>();
  else if constexpr (std::is_integral_v<ours> && std::is_enum_v<theirs>)
    return sizeof(ours) == sizeof(theirs);
  else if constexpr (std::is_integral_v<ours> && std::is_integral_v<theirs>)
    return sizeof(ours) == sizeof(theirs) && std::is_signed_v<ours> == std::is_signed_v<theirs>;
  else
    return false;
}

// NOLINTEND(bugprone-branch-clone)

template <class Ours, class Theirs> constexpr bool agree = false;
template <class... Ours, class Status, class... Theirs>
  requires(sizeof...(Ours) == sizeof...(Theirs))
constexpr bool agree<int (*)(Ours...), Status (*)(Theirs...)> =
    stands_for<int, Status>() && (stands_for<Ours, Theirs>() && ...);

static_assert(!agree<int (*)(), decltype(&cuCtxSynchronize_v2)>);
static_assert(!agree<int (*)(int), decltype(&cuMemFree_v2)>);
static_assert(!agree<int (*)(event_handle), decltype(&cuStreamQuery)>);
static_assert(!agree<int (*)(void*, kernel_node*), decltype(&cuGraphKernelNodeGetParams_v2)>);

#define DECLARED(symbol, ...) static_assert(agree<int (*)(__VA_ARGS__), decltype(&::symbol)>);
#define RUNTIME_CALL(name, per_thread, handler, ...) DECLARED(name, __VA_ARGS__)
#define DRIVER_FUNCTION(name, version, ...) DECLARED(name##version, __VA_ARGS__)
#define DRIVER_CALL(name, version, since, per_thread, handler, ...)                                \
  DECLARED(name##version, __VA_ARGS__)                                                             \
  DECLARED(name##version##per_thread, __VA_ARGS__)                                                 \
  static_assert(agree<int (*)(__VA_ARGS__), PFN_##name##_v##since>);
DEBUG_PRINT_RUNTIME_CALLS(RUNTIME_CALL)
DEBUG_PRINT_DRIVER_FUNCTIONS(DRIVER_FUNCTION)
DEBUG_PRINT_DRIVER_CALLS(DRIVER_CALL)

static_assert(agree<decltype(runtime_api::get_function), decltype(&cudaGetFuncBySymbol)>);
static_assert(agree<decltype(runtime_api::peek_error), decltype(&cudaPeekAtLastError)>);
static_assert(agree<decltype(runtime_api::take_error), decltype(&cudaGetLastError)>);
static_assert(agree<decltype(runtime_api::get_device), decltype(&cudaGetDevice)>);
static_assert(agree<decltype(runtime_api::set_device), decltype(&cudaSetDevice)>);

} // namespace debug_print::runtime::cuda

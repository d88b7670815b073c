// CUDA's handles, enumerators and structs, restated so that the runtime builds with no toolkit.
// test/driver/declarations.cpp compares each with CUDA's own.
#ifndef DEBUG_PRINT_CUDA_DRIVER_TYPES_H
#define DEBUG_PRINT_CUDA_DRIVER_TYPES_H

#include <array>
#include <cstddef>
#include <cstdint>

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

using device_address = std::uint64_t;       // CUdeviceptr
using dimensions = std::array<unsigned, 3>; // dim3

using ipc_handle = std::array<char, 64>; // CUipcMemHandle

// The values of cuda.h's enumerators.
namespace cu {
constexpr int success = 0;
constexpr int not_ready = 600;
// After these, the context runs nothing more. The CUDA runtime gives them the same numbers.
constexpr std::array fatal_errors{214, 220, 226, 700, 702, 710, 714, 715,
                                  716, 717, 718, 719, 721, 810, 911, 999};
constexpr std::uint64_t stream_legacy = 1;
constexpr std::uint64_t stream_per_thread = 2;
constexpr std::uint64_t look_up_legacy = 1;
constexpr std::uint64_t look_up_per_thread = 2;
constexpr std::uint64_t launch_buffer = 1; // the keys of a launch's `extra`
constexpr std::uint64_t launch_buffer_size = 2;
constexpr unsigned stream_non_blocking = 1;
constexpr unsigned event_disable_timing = 2;
constexpr unsigned host_register_device_map = 2;
constexpr int capture_mode_relaxed = 2;
constexpr int capture_active = 1;
constexpr int multiprocessor_count = 16;
constexpr int compute_capability_major = 75;
constexpr int pageable_memory_access = 88;
constexpr int stack_limit = 0;
constexpr int heap_limit = 2;
constexpr int max_threads_per_block = 0;
constexpr int constant_bytes = 2;
constexpr int local_bytes = 3;
constexpr int register_count = 4;
constexpr int max_dynamic_shared_bytes = 8;
constexpr int cluster_width = 11;
// The shared memory's carveout; and the cluster's three extents, its portability and its scheduling.
constexpr std::array copied_attributes{9, 11, 12, 13, 14, 15};
constexpr int pointer_context = 1;
constexpr int pointer_memory_type = 2;
constexpr int pointer_on_device = 3;
constexpr int pointer_is_managed = 8;
constexpr int pointer_device = 9;
constexpr int pointer_range_start = 11;
constexpr int pointer_range_size = 12;
constexpr int pointer_buffer_id = 7;
constexpr int pointer_is_mapped = 13;
constexpr int pointer_access = 16;
constexpr int pointer_pool = 17;
constexpr int pointer_mapping_size = 18;
constexpr int pointer_mapping_start = 19;
constexpr unsigned memory_type_host = 1;
constexpr unsigned launched_by_device = 4; // a flag of an executable graph
constexpr int kernel_node_type = 0;
constexpr int allocation_node_type = 10;
constexpr int launch_cooperative = 2;
constexpr int launch_cluster_dimensions = 4;
constexpr int launch_programmatic_serialization = 6;
constexpr int launch_programmatic_event = 7;
constexpr int launch_completion_event = 12;
constexpr int launch_device_updatable = 13;
} // namespace cu

// CUlaunchAttribute and cudaLaunchAttribute, which also agree on each id and its value.
struct launch_attribute {
  int id;
  alignas(8) std::array<unsigned, 16> value;
};

template <class Size> struct extended_launch {
  dimensions grid;
  dimensions block;
  Size shared_bytes;
  stream_handle stream;
  const launch_attribute* attributes;
  unsigned attribute_count;
};
using runtime_extended_launch = extended_launch<std::size_t>; // cudaLaunchConfig_t
using driver_extended_launch = extended_launch<unsigned>;     // CUlaunchConfig

// CUDA_LAUNCH_PARAMS.
struct launch_on_one_device {
  function_handle function;
  dimensions grid;
  dimensions block;
  unsigned shared_bytes;
  stream_handle stream;
  void** arguments;
};

// CUDA_MEM_ALLOC_NODE_PARAMS.
struct allocation_node {
  std::array<std::uint64_t, 13> pool_and_access;
  std::size_t size;
  device_address address;
};

// cudaKernelNodeParams and CUDA_KERNEL_NODE_PARAMS_v1.
struct kernel_node {
  const void* function;
  dimensions grid;
  dimensions block;
  unsigned shared_bytes;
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
  std::array<std::uint64_t, 21> rest;
};

} // namespace debug_print::runtime::cuda

#endif

// The CUDA calls that the runtime intercepts, and the one function that they all go through.
//
// With a shared CUDA runtime, hooks.cpp redirects each caller's import slots. With a static one,
// the linker does it: --wrap sends the calls to wrappers.cpp. cmake/WrapFlags.cmake reads this list.
#ifndef DEBUG_PRINT_CUDA_INTERCEPT_CALLS_H
#define DEBUG_PRINT_CUDA_INTERCEPT_CALLS_H

#include "cuda/driver/runtime_api.h"

#include <cstdint>

// The second argument says what the call does, the third whether stream 0 is the thread's own.
#define DEBUG_PRINT_RUNTIME_CALLS(X)                                                               \
  X(cudaLaunchKernel, launch, false)                                                               \
  X(cudaLaunchKernel_ptsz, launch, true)                                                           \
  X(__cudaLaunchKernel, launch, false)                                                             \
  X(__cudaLaunchKernel_ptsz, launch, true)                                                         \
  X(cudaLaunchCooperativeKernel, launch, false)                                                    \
  X(cudaLaunchCooperativeKernel_ptsz, launch, true)                                                \
  X(cudaLaunchKernelExC, launch_with_config, false)                                                \
  X(cudaLaunchKernelExC_ptsz, launch_with_config, true)                                            \
  X(cudaGetFuncBySymbol, expose_function, false)                                                   \
  X(cudaGetKernel, expose_function, false)                                                         \
  X(cudaLibraryGetKernel, expose_driver_function, false)                                           \
  X(cudaGetDriverEntryPoint, look_up, false)                                                       \
  X(cudaGetDriverEntryPoint_ptsz, look_up, true)                                                   \
  X(cudaGetDriverEntryPointByVersion, look_up_by_version, false)                                   \
  X(cudaGetDriverEntryPointByVersion_ptsz, look_up_by_version, true)                               \
  X(cudaGraphAddKernelNode, add_node, false)                                                       \
  X(cudaGraphAddNode, add_node, false)                                                             \
  X(cudaGraphKernelNodeSetParams, edit_node, false)                                                \
  X(cudaGraphExecKernelNodeSetParams, edit_instantiated_node, false)                               \
  X(cudaGraphNodeSetParams, edit_any_node, false)                                                  \
  X(cudaGraphExecNodeSetParams, edit_any_instantiated_node, false)                                 \
  X(cudaStreamBeginCapture, begin_capture, false)                                                  \
  X(cudaStreamBeginCapture_ptsz, begin_capture, true)                                              \
  X(cudaStreamBeginCaptureToGraph, begin_capture, false)                                           \
  X(cudaStreamBeginCaptureToGraph_ptsz, begin_capture, true)                                       \
  X(cudaStreamEndCapture, end_capture, false)                                                      \
  X(cudaStreamEndCapture_ptsz, end_capture, true)                                                  \
  X(cudaStreamWaitEvent, wait_event, false)                                                        \
  X(cudaStreamWaitEvent_ptsz, wait_event, true)                                                    \
  X(cudaDeviceReset, reset, false)                                                                 \
  X(cudaDeviceSynchronize, wait, false)                                                            \
  X(cudaEventQuery, wait, false)                                                                   \
  X(cudaEventSynchronize, wait, false)                                                             \
  X(cudaFree, wait, false)                                                                         \
  X(cudaFreeHost, wait, false)                                                                     \
  X(cudaMemcpy, wait, false)                                                                       \
  X(cudaMemcpy_ptds, wait, true)                                                                   \
  X(cudaMemcpy2D, wait, false)                                                                     \
  X(cudaMemcpy2D_ptds, wait, true)                                                                 \
  X(cudaMemcpy3D, wait, false)                                                                     \
  X(cudaMemcpy3D_ptds, wait, true)                                                                 \
  X(cudaMemcpyAsync, wait, false)                                                                  \
  X(cudaMemcpyAsync_ptsz, wait, true)                                                              \
  X(cudaMemcpyFromSymbol, wait, false)                                                             \
  X(cudaMemcpyFromSymbol_ptds, wait, true)                                                         \
  X(cudaMemcpyToSymbol, wait, false)                                                               \
  X(cudaMemcpyToSymbol_ptds, wait, true)                                                           \
  X(cudaStreamQuery, wait, false)                                                                  \
  X(cudaStreamQuery_ptsz, wait, true)                                                              \
  X(cudaStreamSynchronize, wait, false)                                                            \
  X(cudaStreamSynchronize_ptsz, wait, true)

#define DEBUG_PRINT_DRIVER_CALLS(X)                                                                \
  X(cuLaunchKernel, driver_launch, false)                                                          \
  X(cuLaunchKernel_ptsz, driver_launch, true)                                                      \
  X(cuLaunchCooperativeKernel, driver_cooperative_launch, false)                                   \
  X(cuLaunchCooperativeKernel_ptsz, driver_cooperative_launch, true)                               \
  X(cuLaunchKernelEx, driver_launch_with_config, false)                                            \
  X(cuLaunchKernelEx_ptsz, driver_launch_with_config, true)                                        \
  X(cuStreamBeginCapture_v2, begin_capture, false)                                                 \
  X(cuStreamBeginCapture_v2_ptsz, begin_capture, true)                                             \
  X(cuStreamEndCapture, end_capture, false)                                                        \
  X(cuStreamEndCapture_ptsz, end_capture, true)                                                    \
  X(cuStreamWaitEvent, wait_event, false)                                                          \
  X(cuStreamWaitEvent_ptsz, wait_event, true)                                                      \
  X(cuModuleGetFunction, expose_driver_function, false)                                            \
  X(cuLibraryGetKernel, expose_driver_function, false)                                             \
  X(cuGetProcAddress, look_up_by_version, false)                                                   \
  X(cuGetProcAddress_v2, look_up_by_version, false)                                                \
  X(cuGraphAddKernelNode_v2, add_node, false)                                                      \
  X(cuGraphAddNode, add_node, false)                                                               \
  X(cuGraphAddNode_v2, add_node, false)                                                            \
  X(cuGraphKernelNodeSetParams_v2, edit_node, false)                                               \
  X(cuGraphExecKernelNodeSetParams_v2, edit_instantiated_node, false)                              \
  X(cuGraphNodeSetParams, edit_any_node, false)                                                    \
  X(cuGraphExecNodeSetParams, edit_any_instantiated_node, false)                                   \
  X(cuLibraryUnload, unload, false)                                                                \
  X(cuModuleUnload, unload, false)                                                                 \
  X(cuCtxSynchronize, wait, false)                                                                 \
  X(cuCtxSynchronize_v2, wait, false)                                                              \
  X(cuEventSynchronize, wait, false)                                                               \
  X(cuMemcpyDtoH_v2, wait, false)                                                                  \
  X(cuMemcpyDtoH_v2_ptds, wait, true)                                                              \
  X(cuStreamSynchronize, wait, false)                                                              \
  X(cuStreamSynchronize_ptsz, wait, true)

namespace debug_print::runtime::cuda {

enum class call_kind : std::uint8_t {
  launch,
  launch_with_config,
  driver_launch,
  driver_cooperative_launch,
  driver_launch_with_config,
  expose_function,
  expose_driver_function,
  look_up,
  look_up_by_version,
  add_node,
  edit_node,
  edit_instantiated_node,
  edit_any_node,
  edit_any_instantiated_node,
  begin_capture,
  end_capture,
  wait_event,
  unload,
  reset,
  wait,
};

// All these calls take integers, pointers and dim3s, which x86-64 and AArch64 pass as plain words:
// a dim3 as two. Passing on more words than the caller gave is harmless.
using word = std::uint64_t;
#define DEBUG_PRINT_WORD_PARAMETERS                                                                \
  word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k
#define DEBUG_PRINT_WORDS a, b, c, d, e, f, g, h, i, j, k
using any_function = int(DEBUG_PRINT_WORD_PARAMETERS);

struct intercepted_call {
  call_kind kind;
  bool per_thread_stream;
  any_function* real;
  const runtime_api* runtime; // null for the driver's calls
  word arguments[11];
};

} // namespace debug_print::runtime::cuda

// Makes the call, and does what debug_print must do before and after it.
extern "C" __attribute__((visibility("default"))) int
debug_print_intercept_v1(debug_print::runtime::cuda::intercepted_call* call) noexcept;

#endif

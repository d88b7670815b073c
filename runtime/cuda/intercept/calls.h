// The CUDA calls that the runtime intercepts, with their signatures.
//
// With a shared CUDA runtime, hooks.cpp redirects each caller's import slots. With a static one,
// the linker does it: --wrap sends the calls to wrappers.cpp. cmake/WrapFlags.cmake reads this list,
// and test/driver/declarations.cpp compares it with CUDA's headers.
#ifndef DEBUG_PRINT_CUDA_INTERCEPT_CALLS_H
#define DEBUG_PRINT_CUDA_INTERCEPT_CALLS_H

#include "cuda/driver/runtime_api.h"
#include "cuda/driver/types.h"

// A row has the name; the suffix of its second form, in which stream 0 is the thread's own; the
// function of handlers.h; and the parameters. An enumeration is an int, and a pointer that we do
// not follow is a void*.
//
// Before CUDA 13, cudaGraphAddNode lacks the fourth parameter. Its handler reads only the first, and
// all six travel in registers. For the same reason, a row can pass on the parameters that CUDA 11 had.
// clang-format off
#ifndef DEBUG_PRINT_BEFORE_12
#define DEBUG_PRINT_BEFORE_12(...) __VA_ARGS__
#endif
#define DEBUG_PRINT_RUNTIME_CALLS(X) \
  X(cudaLaunchKernel, _ptsz, launch_kernel, DEBUG_PRINT_RUNTIME_LAUNCH) \
  X(__cudaLaunchKernel, _ptsz, launch_from_stub, DEBUG_PRINT_RUNTIME_LAUNCH) \
  X(cudaLaunchCooperativeKernel, _ptsz, launch_cooperative_kernel, DEBUG_PRINT_RUNTIME_LAUNCH) \
  X(cudaLaunchKernelExC, _ptsz, launch_extended, const runtime_extended_launch*, const void*, void**) \
  X(cudaGetFuncBySymbol, , expose_kernel_of_stub, void**, const void*) \
  X(cudaFuncGetAttributes, , preload_kernel, void*, const void*) \
  X(cudaGetKernel, , expose_kernel_of_stub, void**, const void*) \
  X(cudaLibraryGetKernel, , expose_kernel, void**, void*, const char*) \
  X(cudaGetDriverEntryPoint, _ptsz, look_up, const char*, void**, std::uint64_t, int*) \
  X(cudaGetDriverEntryPointByVersion, _ptsz, look_up, const char*, void**, unsigned, std::uint64_t, int*) \
  X(cudaGraphAddKernelNode, , add_node, void**, graph_handle, const void*, size_t, const kernel_node*) \
  X(cudaGraphAddNode, , add_node, void**, graph_handle, const void*, const void*, size_t, void*) \
  X(cudaGraphGetNodes, , list_nodes, graph_handle, void**, size_t*) \
  X(cudaGraphKernelNodeGetParams, , read_node<kernel_node>, void*, kernel_node*) \
  X(cudaGraphKernelNodeSetParams, , edit_node<const kernel_node>, void*, const kernel_node*) \
  X(cudaGraphNodeSetParams, , edit_node<any_node>, void*, any_node*) \
  X(cudaGraphExecKernelNodeSetParams, , edit_instantiated_node<const kernel_node>, void*, void*, const kernel_node*) \
  X(cudaGraphExecNodeSetParams, , edit_instantiated_node<any_node>, void*, void*, any_node*) \
  X(cudaGraphKernelNodeSetAttribute, , set_node_attribute, void*, int, const void*) \
  X(cudaGraphNodeSetEnabled, , enable_node, void*, void*, unsigned) \
  X(cudaGraphInstantiate, , instantiate_graph, void**, graph_handle, unsigned long long DEBUG_PRINT_BEFORE_12(, void*, size_t)) \
  X(cudaGraphInstantiateWithFlags, , instantiate_graph, void**, graph_handle, unsigned long long) \
  X(cudaGraphInstantiateWithParams, _ptsz, instantiate_graph, void**, graph_handle, void*) \
  X(cudaGraphLaunch, _ptsz, launch_graph, void*, stream_handle) \
  X(cudaGraphExecUpdate, , update_executable, void*, graph_handle, void* DEBUG_PRINT_BEFORE_12(, void*)) \
  X(cudaGraphExecDestroy, , destroy_executable, void*) \
  X(cudaGraphDestroy, , destroy_graph, graph_handle) \
  X(cudaGraphDestroyNode, , destroy_node, void*) \
  X(cudaStreamBeginCapture, _ptsz, begin_capture, stream_handle, int) \
  X(cudaStreamBeginCaptureToGraph, _ptsz, begin_capture, stream_handle, graph_handle, const void*, const void*, size_t, int) \
  X(cudaStreamEndCapture, _ptsz, end_capture, stream_handle, graph_handle*) \
  X(cudaStreamWaitEvent, _ptsz, wait_for_event, stream_handle, event_handle, unsigned) \
  X(cudaStreamDestroy, , destroy_stream, stream_handle) \
  X(cudaLibraryUnload, , unload, void*) \
  X(cudaIpcCloseMemHandle, , unmap, void*) \
  X(cudaDeviceReset, , reset_current_device) \
  X(cudaDeviceSynchronize, , wait) \
  X(cudaEventElapsedTime, , wait, float*, event_handle, event_handle) \
  X(cudaEventQuery, , wait, event_handle) \
  X(cudaEventSynchronize, , wait, event_handle) \
  X(cudaStreamQuery, _ptsz, wait, stream_handle) \
  X(cudaStreamSynchronize, _ptsz, wait, stream_handle) \
  X(cudaFree, , wait, void*) \
  X(cudaFreeArray, , wait, void*) \
  X(cudaFreeHost, , wait, void*) \
  X(cudaFreeMipmappedArray, , wait, void*) \
  X(cudaHostUnregister, , wait, void*) \
  X(cudaMemcpy, _ptds, wait, void*, const void*, size_t, int) \
  X(cudaMemcpyAsync, _ptsz, wait, void*, const void*, size_t, int, stream_handle) \
  X(cudaMemcpy2D, _ptds, wait, void*, size_t, const void*, size_t, size_t, size_t, int) \
  X(cudaMemcpy2DAsync, _ptsz, wait, void*, size_t, const void*, size_t, size_t, size_t, int, stream_handle) \
  X(cudaMemcpy2DFromArray, _ptds, wait, void*, size_t, const void*, size_t, size_t, size_t, size_t, int) \
  X(cudaMemcpy2DFromArrayAsync, _ptsz, wait, void*, size_t, const void*, size_t, size_t, size_t, size_t, int, stream_handle) \
  X(cudaMemcpy2DToArray, _ptds, wait, void*, size_t, size_t, const void*, size_t, size_t, size_t, int) \
  X(cudaMemcpy3D, _ptds, wait, const void*) \
  X(cudaMemcpy3DAsync, _ptsz, wait, const void*, stream_handle) \
  X(cudaMemcpyFromArray, _ptds, wait, void*, const void*, size_t, size_t, size_t, int) \
  X(cudaMemcpyFromArrayAsync, _ptsz, wait, void*, const void*, size_t, size_t, size_t, int, stream_handle) \
  X(cudaMemcpyFromSymbol, _ptds, wait, void*, const void*, size_t, size_t, int) \
  X(cudaMemcpyFromSymbolAsync, _ptsz, wait, void*, const void*, size_t, size_t, int, stream_handle) \
  X(cudaMemcpyToArray, _ptds, wait, void*, size_t, size_t, const void*, size_t, int) \
  X(cudaMemcpyToSymbol, _ptds, wait, const void*, const void*, size_t, size_t, int)

// Those that CUDA 13 no longer has.
#define DEBUG_PRINT_FORMER_RUNTIME_CALLS(X) \
  X(cudaEventElapsedTime_v2, , wait, float*, event_handle, event_handle) \
  X(cudaGraphAddNode_v2, , add_node, void**, graph_handle, const void*, const void*, size_t, void*) \
  X(cudaThreadExit, , reset_current_device) \
  X(cudaThreadSynchronize, , wait)

// After the name, these rows have the suffix of the symbol, and the release of CUDA that brought
// this signature. The rows of one name go from old to new.
#define DEBUG_PRINT_DRIVER_CALLS(X) \
  X(cuLaunchKernel, , 4000, _ptsz, launch_function, DEBUG_PRINT_DRIVER_LAUNCH, void**) \
  X(cuLaunchCooperativeKernel, , 9000, _ptsz, launch_cooperative_function, DEBUG_PRINT_DRIVER_LAUNCH) \
  X(cuLaunchKernelEx, , 11060, _ptsz, launch_function_extended, const driver_extended_launch*, function_handle, void**, void**) \
  X(cuLaunch, , 2000, , launch_by_deprecated_call, function_handle) \
  X(cuLaunchGrid, , 2000, , launch_by_deprecated_call, function_handle, int, int) \
  X(cuLaunchGridAsync, , 2000, , launch_by_deprecated_call, function_handle, int, int, stream_handle) \
  X(cuLaunchCooperativeKernelMultiDevice, , 9000, , launch_on_several_devices, launch_on_one_device*, unsigned, unsigned) \
  X(cuModuleGetFunction, , 2000, , expose_function, function_handle*, module_handle, const char*) \
  X(cuLibraryGetKernel, , 12000, , expose_kernel, void**, void*, const char*) \
  X(cuGetProcAddress, , 11030, , look_up, const char*, void**, int, std::uint64_t) \
  X(cuGetProcAddress, _v2, 12000, , look_up, const char*, void**, int, std::uint64_t, int*) \
  X(cuGraphAddKernelNode, , 10000, , add_node, void**, graph_handle, const void*, size_t, const kernel_node*) \
  X(cuGraphAddKernelNode, _v2, 12000, , add_node, void**, graph_handle, const void*, size_t, const driver_kernel_node*) \
  X(cuGraphAddNode, , 12020, , add_node, void**, graph_handle, const void*, size_t, void*) \
  X(cuGraphAddNode, _v2, 12030, , add_node, void**, graph_handle, const void*, const void*, size_t, void*) \
  X(cuGraphGetNodes, , 10000, , list_nodes, graph_handle, void**, size_t*) \
  X(cuGraphKernelNodeGetParams, , 10000, , read_node<kernel_node>, void*, kernel_node*) \
  X(cuGraphKernelNodeGetParams, _v2, 12000, , read_node<driver_kernel_node>, void*, driver_kernel_node*) \
  X(cuGraphKernelNodeSetParams, , 10000, , edit_node<const kernel_node>, void*, const kernel_node*) \
  X(cuGraphKernelNodeSetParams, _v2, 12000, , edit_node<const driver_kernel_node>, void*, const driver_kernel_node*) \
  X(cuGraphNodeSetParams, , 12020, , edit_node<any_node>, void*, any_node*) \
  X(cuGraphExecKernelNodeSetParams, , 10010, , edit_instantiated_node<const kernel_node>, void*, void*, const kernel_node*) \
  X(cuGraphExecKernelNodeSetParams, _v2, 12000, , edit_instantiated_node<const driver_kernel_node>, void*, void*, const driver_kernel_node*) \
  X(cuGraphExecNodeSetParams, , 12020, , edit_instantiated_node<any_node>, void*, void*, any_node*) \
  X(cuGraphKernelNodeSetAttribute, , 11000, , set_node_attribute, void*, int, const void*) \
  X(cuGraphNodeSetEnabled, , 11060, , enable_node, void*, void*, unsigned) \
  X(cuGraphInstantiateWithFlags, , 11040, , instantiate_graph, void**, graph_handle, unsigned long long) \
  X(cuGraphInstantiateWithParams, , 12000, _ptsz, instantiate_graph, void**, graph_handle, void*) \
  X(cuGraphLaunch, , 10000, _ptsz, launch_graph, void*, stream_handle) \
  X(cuGraphExecUpdate, , 10020, , update_executable, void*, graph_handle, void*, void*) \
  X(cuGraphExecUpdate, _v2, 12000, , update_executable, void*, graph_handle, void*) \
  X(cuGraphExecDestroy, , 10000, , destroy_executable, void*) \
  X(cuGraphDestroy, , 10000, , destroy_graph, graph_handle) \
  X(cuGraphDestroyNode, , 10000, , destroy_node, void*) \
  X(cuStreamBeginCapture, , 10000, _ptsz, begin_capture, stream_handle) \
  X(cuStreamBeginCapture, _v2, 10010, _ptsz, begin_capture, stream_handle, int) \
  X(cuStreamBeginCaptureToGraph, , 12030, _ptsz, begin_capture, stream_handle, graph_handle, const void*, const void*, size_t, int) \
  X(cuStreamEndCapture, , 10000, _ptsz, end_capture, stream_handle, graph_handle*) \
  X(cuStreamWaitEvent, , 3020, _ptsz, wait_for_event, stream_handle, event_handle, unsigned) \
  X(cuStreamDestroy, _v2, 4000, , destroy_stream, stream_handle) \
  X(cuTensorMapEncodeTiled, , 12000, , encode_tiled, DEBUG_PRINT_TENSOR_MAP, const unsigned*, const unsigned*, int, int, int, int) \
  X(cuTensorMapEncodeIm2col, , 12000, , encode_im2col, DEBUG_PRINT_TENSOR_MAP, const int*, const int*, unsigned, unsigned, const unsigned*, int, int, int, int) \
  X(cuTensorMapEncodeIm2colWide, , 12080, , encode_wide_im2col, DEBUG_PRINT_TENSOR_MAP, int, int, unsigned, unsigned, const unsigned*, int, int, int, int, int) \
  X(cuTensorMapReplaceAddress, , 12000, , replace_address, void*, void*) \
  X(cuLibraryUnload, , 12000, , unload, void*) \
  X(cuModuleUnload, , 2000, , unload, module_handle) \
  X(cuMemUnmap, , 10020, , unmap, device_address, size_t) \
  X(cuIpcCloseMemHandle, , 4010, , unmap, device_address) \
  X(cuCtxDestroy, , 2000, , destroy_context, context_handle) \
  X(cuCtxDestroy, _v2, 4000, , destroy_context, context_handle) \
  X(cuCtxDetach, , 2000, , detach_context, context_handle) \
  X(cuDevicePrimaryCtxRelease, , 7000, , release_device, int) \
  X(cuDevicePrimaryCtxRelease, _v2, 11000, , release_device, int) \
  X(cuDevicePrimaryCtxReset, , 7000, , reset_device, int) \
  X(cuDevicePrimaryCtxReset, _v2, 11000, , reset_device, int) \
  X(cuGreenCtxDestroy, , 12040, , destroy_green_context, void*) \
  X(cuCtxSynchronize, , 2000, , wait) \
  X(cuCtxSynchronize, _v2, 13000, , wait, context_handle) \
  X(cuEventElapsedTime, , 2000, , wait, float*, event_handle, event_handle) \
  X(cuEventElapsedTime, _v2, 12080, , wait, float*, event_handle, event_handle) \
  X(cuEventQuery, , 2000, , wait, event_handle) \
  X(cuEventSynchronize, , 2000, , wait, event_handle) \
  X(cuStreamQuery, , 2000, _ptsz, wait, stream_handle) \
  X(cuStreamSynchronize, , 2000, _ptsz, wait, stream_handle) \
  X(cuArrayDestroy, , 2000, , wait, void*) \
  X(cuMipmappedArrayDestroy, , 5000, , wait, void*) \
  X(cuMemFree, _v2, 3020, , wait, device_address) \
  X(cuMemFreeHost, , 2000, , wait, void*) \
  X(cuMemHostUnregister, , 4000, , wait, void*) \
  X(cuMemcpy, , 4000, _ptds, wait, device_address, device_address, size_t) \
  X(cuMemcpyAsync, , 4000, _ptsz, wait, device_address, device_address, size_t, stream_handle) \
  X(cuMemcpy2D, _v2, 3020, _ptds, wait, const void*) \
  X(cuMemcpy2DAsync, _v2, 3020, _ptsz, wait, const void*, stream_handle) \
  X(cuMemcpy2DUnaligned, _v2, 3020, _ptds, wait, const void*) \
  X(cuMemcpy3D, _v2, 3020, _ptds, wait, const void*) \
  X(cuMemcpy3DAsync, _v2, 3020, _ptsz, wait, const void*, stream_handle) \
  X(cuMemcpyAtoH, _v2, 3020, _ptds, wait, void*, void*, size_t, size_t) \
  X(cuMemcpyAtoHAsync, _v2, 3020, _ptsz, wait, void*, void*, size_t, size_t, stream_handle) \
  X(cuMemcpyDtoH, _v2, 3020, _ptds, wait, void*, device_address, size_t) \
  X(cuMemcpyDtoHAsync, _v2, 3020, _ptsz, wait, void*, device_address, size_t, stream_handle) \
  X(cuMemcpyHtoA, _v2, 3020, _ptds, wait, void*, size_t, const void*, size_t) \
  X(cuMemcpyHtoD, _v2, 3020, _ptds, wait, device_address, const void*, size_t)

#define DEBUG_PRINT_TENSOR_MAP void*, int, unsigned, void*, const std::uint64_t*, const std::uint64_t*
#define DEBUG_PRINT_RUNTIME_LAUNCH const void*, dimensions, dimensions, void**, size_t, stream_handle
#define DEBUG_PRINT_DRIVER_LAUNCH \
  function_handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, stream_handle, void**
// clang-format on

namespace debug_print::runtime::cuda {

// Only stored: it is cast back to its own type before a call.
using any_function = void();

// The wrappers in users' binaries pass this, so its layout is fixed.
struct call_target {
  any_function* real;
  const runtime_api* runtime; // null for the driver's calls
  bool per_thread_stream;
};

// Makes a call, and does what debug_print must do before and after it.
template <class... Parameters> using interceptor = int(const call_target&, Parameters...);

} // namespace debug_print::runtime::cuda

// The interceptor of the call with this symbol; null if there is none.
extern "C" __attribute__((visibility("default"))) debug_print::runtime::cuda::any_function*
debug_print_interceptor_v2(const char* symbol) noexcept;

#endif

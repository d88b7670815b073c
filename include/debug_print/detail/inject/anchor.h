// The kernels by which the runtime knows a module that has sites.
#ifndef DEBUG_PRINT_DETAIL_INJECT_ANCHOR_H
#define DEBUG_PRINT_DETAIL_INJECT_ANCHOR_H

#include "dump.h"

// A module says what it holds by the names of these kernels, which the runtime can list without
// making a call that fails, and so without alarming compute-sanitizer. There is one for each kernel
// that has annotations, with the key of its name; key 0 means that any kernel may reach one.
// `Parameters` is how many a kernel has if it can be probed (see probe.h), and otherwise 0.
#if defined(__NVCC__) && defined(__CUDACC__) || defined(__CUDA_ARCH__)
template <unsigned long Key, int Parameters>
__global__ void debug_print_marker_v1(debug_print::detail::channel** to) {
  *to = debug_print_channel_v1;
#if defined(__CUDA_ARCH__) && !DEBUG_PRINT_INLINE
  // ptxas adds a callee's registers to the kernel's, unless the callee's address is taken.
  using namespace debug_print::detail;
  to[1] = reinterpret_cast<channel*>(admit_this_thread);
  to[2] = reinterpret_cast<channel*>(send_described<strided_reader>);
#endif
}
#if defined(__NVCC__) && defined(__CUDACC_RDC__)
// nvlink removes the kernels that no host code names.
template <unsigned long Key, int Parameters> const void* debug_print_keep_marker() {
  return reinterpret_cast<const void*>(&debug_print_marker_v1<Key, Parameters>);
}
#define DEBUG_PRINT_MARKER(key, parameters)                                                        \
  template const void* debug_print_keep_marker<key, parameters>();
#else
#define DEBUG_PRINT_MARKER(key, parameters)                                                        \
  template __global__ void debug_print_marker_v1<key, parameters>(debug_print::detail::channel**);
#endif
#else
#define DEBUG_PRINT_MARKER(key, parameters)
#endif

#ifndef DEBUG_PRINT_PLUGIN_INTERFACE
DEBUG_PRINT_MARKER(0, 0)
#endif

#endif

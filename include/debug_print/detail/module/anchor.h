// A kernel that never runs, and tells the runtime that its module has sites. The runtime can list
// kernels without making a call that fails, and so without alarming compute-sanitizer.
#ifndef DEBUG_PRINT_DETAIL_MODULE_ANCHOR_H
#define DEBUG_PRINT_DETAIL_MODULE_ANCHOR_H

#include "../inject/dump.h"

#if defined(__NVCC__) && defined(__CUDACC__) || defined(__CUDA_ARCH__)

// See symbols::anchor. Without the plugin there are no twins and no table, and sites stay in place.
#ifdef DEBUG_PRINT_PLUGIN_INTERFACE
#define DEBUG_PRINT_ANCHOR debug_print_anchor
#else
#define DEBUG_PRINT_ANCHOR debug_print_unlisted_v2
#endif

namespace debug_print::detail {
namespace {

// The host's pass knows the template, whether or not it sees the annotations that instantiate it.
template <int> __global__ void DEBUG_PRINT_ANCHOR([[maybe_unused]] channel** to) {
#ifndef DEBUG_PRINT_PLUGIN_INTERFACE
  *to = debug_print_module.bound;
#endif
}

#if !defined(DEBUG_PRINT_PLUGIN_INTERFACE) || defined(DEBUG_PRINT_HAS_ANCHOR)
#if defined(__NVCC__) && (defined(__CUDACC_RDC__) || defined(__CUDACC_EWP__))
// nvlink removes the kernels that no host code names.
__attribute__((used)) const void* keep_anchor() {
  return reinterpret_cast<const void*>(&DEBUG_PRINT_ANCHOR<0>);
}
#else
template __global__ void DEBUG_PRINT_ANCHOR<0>(channel**);
#endif
#endif

} // namespace
} // namespace debug_print::detail

#endif
#endif

// What the runtime writes into a module that has sites.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_MODULE_STATE_H
#define DEBUG_PRINT_DETAIL_DEVICE_MODULE_STATE_H

#include "../abi/channel.h"

// The runtime finds this by name before the module's first launch, and sets it. It stays null while
// debug_print is off. Without relocatable device code, each file has its own.
extern "C" {
#if defined(__NVCC__) && defined(__CUDACC__) && !defined(__CUDACC_RDC__) && !defined(__CUDACC_EWP__)
[[maybe_unused]] static __constant__ debug_print::detail::module_state debug_print_module;
#elif defined(__NVCC__) && defined(__CUDACC__) || defined(__CUDA_ARCH__)
inline __attribute__((constant)) debug_print::detail::module_state debug_print_module;
#endif
}

namespace debug_print::detail {

#ifdef __CUDA_ARCH__
DEBUG_PRINT_DEVICE_FN channel* this_channel() { return debug_print_module.bound; }
#endif

DEBUG_PRINT_FN bool may_run_unannounced() {
#ifdef __CUDA_ARCH__
  return debug_print_module.has_sites_in_place != 0;
#else
  return false;
#endif
}

} // namespace debug_print::detail

#endif

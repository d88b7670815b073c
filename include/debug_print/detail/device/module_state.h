// What the runtime writes into a module that has sites.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_MODULE_STATE_H
#define DEBUG_PRINT_DETAIL_DEVICE_MODULE_STATE_H

#include "../abi/channel.h"

// The runtime finds this by name in a kernel's module before the first launch, and sets it. It
// stays null while debug_print is off. Without relocatable device code, each file has its own.
extern "C" {
#if defined(__NVCC__) && !defined(__CUDACC_RDC__)
[[maybe_unused]] static __constant__ debug_print::detail::channel* debug_print_channel_v1;
#elif defined(__NVCC__) || defined(__CUDA_ARCH__)
inline __attribute__((constant)) debug_print::detail::channel* debug_print_channel_v1;
#endif
}

#ifdef __CUDA_ARCH__
namespace debug_print::detail {

DEBUG_PRINT_DEVICE_FN channel* this_channel() { return debug_print_channel_v1; }

} // namespace debug_print::detail
#endif

#endif

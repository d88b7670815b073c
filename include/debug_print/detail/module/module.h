// Tells the runtime, when a file's code is loaded, that it holds annotations. This makes no CUDA
// call; it is the runtime's cue to intercept the launches of code that was just loaded.
#ifndef DEBUG_PRINT_DETAIL_MODULE_MODULE_H
#define DEBUG_PRINT_DETAIL_MODULE_MODULE_H

#include "../inject/host_dump.h"

extern "C" __attribute__((weak, visibility("hidden"))) const char debug_print_wrapped_v1;

namespace debug_print::detail {
namespace {

#if defined(__CUDA_ARCH__) && !defined(__NVCC__) || defined(__CUDACC_RTC__)
#define DEBUG_PRINT_REGISTER(...)
#else

struct registration {
  registration(const known_site* sites, u32 count) {
    module_facts facts{sites, count, nullptr, &debug_print_wrapped_v1 != nullptr};
#ifdef __CUDA_RUNTIME_API_H__
    facts.cuda_runtime = reinterpret_cast<const void*>(&cudaGetLastError);
#endif
#ifdef DEBUG_PRINT_HAS_HOST_SITES
    facts.has_host_sites = true;
#endif
    debug_print_register_v1(&facts);
  }
};

// Ahead of the file's own initializers, which may launch kernels.
const registration this_module(nullptr, 0);

#define DEBUG_PRINT_REGISTER(...)                                                                  \
  namespace debug_print::detail {                                                                  \
  namespace {                                                                                      \
  constexpr known_site these_sites[] = {__VA_ARGS__};                                              \
  const registration with_sites(these_sites, sizeof these_sites / sizeof(known_site));             \
  }                                                                                                \
  }

#endif

} // namespace
} // namespace debug_print::detail

#endif

// What the runtime knows of the program's kernels.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_KERNELS_H
#define DEBUG_PRINT_CUDA_LAUNCH_KERNELS_H

#include "cuda/driver/runtime_api.h"
#include "cuda/launch/device_channel.h"

namespace debug_print::runtime::cuda {

// A kernel that may reach an annotation, in one context.
struct annotated_kernel {
  function_handle function;
  std::shared_ptr<device_channel> channel;
  std::string name;
  u32 number;
  u32 probed_parameters; // zero unless it has a probe; see detail/inject/probe.h
};

// Looks up what a launch call names: a host stub or a kernel handle if `runtime` is given, else a
// driver handle. The first time, it binds the kernel's module to the channel. Null if the kernel
// can reach no annotation.
std::shared_ptr<const annotated_kernel> find_kernel(session& s, const void* name,
                                                    const runtime_api* runtime);

// For when an address or a handle may have come to mean another kernel.
void forget_kernels();

} // namespace debug_print::runtime::cuda

#endif

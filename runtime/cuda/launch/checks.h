// Describes a tensor to the kernel that checks it against a trigger of its own.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_CHECKS_H
#define DEBUG_PRINT_CUDA_LAUNCH_CHECKS_H

#include "core/options.h"
#include "cuda/device/check_code.h"

#include <debug_print/detail/abi/host_calls.h>

namespace debug_print::runtime::cuda {

// For a request at plain strides. None if it has nothing that could offend.
std::optional<check_job> plan_check(const host_request& request, const option_values& options,
                                    const trigger_rule& trigger);

u32 blocks_for(const check_job& job, u32 multiprocessors);

} // namespace debug_print::runtime::cuda

#endif

// Chooses between a kernel and its twin, and surrounds a launch that may dump with what it needs.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_LAUNCH_H
#define DEBUG_PRINT_CUDA_LAUNCH_LAUNCH_H

#include "cuda/launch/kernels.h"
#include "cuda/launch/twin.h"

namespace debug_print::runtime::cuda {

// `own_call` launches the program's own symbol, just as the program asked, and returns the status.
// It is made at most once. Returns the status that the program is to get.
int launch_annotated(session& s, const annotated_kernel& kernel, const launch_config& config,
                     const std::function<int()>& own_call);

// Fills in the dimensions that the kernel will see, the filters on them, and its breadcrumbs.
void plan_dimensions(launch_plan& plan, const option_values& options,
                     const annotated_kernel& kernel, dimensions grid, dimensions block);

u64 threads_of(const launch_plan& plan); // in a block

// The launch of the kernel's `before` or `after`, but for the arguments.
kernel_node parameter_launch(const annotated_kernel& kernel, const launch_plan& plan, moment when);

} // namespace debug_print::runtime::cuda

#endif

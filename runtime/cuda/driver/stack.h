// The current context's limit on the stack, which counts only under recursion.
#ifndef DEBUG_PRINT_CUDA_DRIVER_STACK_H
#define DEBUG_PRINT_CUDA_DRIVER_STACK_H

#include "cuda/driver/driver.h"

namespace debug_print::runtime::cuda {

// Raises the limit as far as the sites need. Returns what keeps it from that, or nothing. A capture
// does, but is no obstacle if the caller `may_defer` the work. It may throw context_is_busy.
std::string make_stack_for(stack_growth growth, bool may_defer = false);

// Ahead of a graph's instantiation, which is soon enough for its kernels.
void make_deferred_stack();

} // namespace debug_print::runtime::cuda

#endif

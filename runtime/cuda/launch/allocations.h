// Finds the memory that a launch's arguments point into, which bounds the views that it dumps.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_ALLOCATIONS_H
#define DEBUG_PRINT_CUDA_LAUNCH_ALLOCATIONS_H

#include "cuda/launch/kernels.h"

namespace debug_print::runtime::cuda {

// Fills in the plan's allocations, if the kernel has a use for them. A graph may run on memory that
// does not exist yet, so there a parameter that starts in none of them is trusted.
void list_allocations(session& s, launch_plan& plan, const annotated_kernel& kernel,
                      void** arguments, void** extra, bool is_in_graph);

// For the records of pointers that have no shape. A trigger prints none.
void note_pointer_arguments(session& s, const annotated_kernel& kernel, u32 number,
                            void** arguments);

} // namespace debug_print::runtime::cuda

#endif

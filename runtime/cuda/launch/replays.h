// Lets a graph's replay that cannot dump run the plain kernels, and nothing around them.
//
// An executable graph that is made under a filter on launches or steps is *switched*: ahead of each
// replay, the host numbers it, and turns each captured launch into its traced or its plain form. In
// any other, the first marker does the numbering and applies the filter.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_REPLAYS_H
#define DEBUG_PRINT_CUDA_LAUNCH_REPLAYS_H

#include "cuda/driver/driver.h"
#include "process/session.h"

namespace debug_print::runtime::cuda {

void note_instantiation(session& s, void* executable, graph_handle graph);

// `own_launch` makes the program's call, and returns its status.
void replay(session& s, void* executable, const std::function<int()>& own_launch);

// Ahead of a call that edits, replaces or destroys nodes. Those launches get back their traced form,
// for good. Null stands for any executable graph, or for any node.
void stop_switching(void* executable, void* node);

// Ahead of the executable graph's destruction.
void forget_executable(void* executable);

// CUDA finds an executable graph's nodes by those of the graph, so that must outlive the switching.
// Returns whether it will be destroyed then, and not now.
bool defer_destruction(graph_handle graph);

} // namespace debug_print::runtime::cuda

#endif

// Keeps a program's change to a captured launch right, although that launch is now several nodes.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_GRAPH_EDITS_H
#define DEBUG_PRINT_CUDA_LAUNCH_GRAPH_EDITS_H

#include "cuda/launch/kernels.h"

#include <vector>

namespace debug_print::runtime::cuda {

struct node_edit {
  void* node;
  kernel_node parameters;
};

// The function or kernel that a node launches; null for other nodes.
const void* kernel_of_node(void* node);

// Copies the parameters that a program passes to any of the calls that edit a node. None unless they
// are a kernel's.
std::optional<any_node> read_node_parameters(const void* given, bool of_any_type, bool of_driver);

// The edits that give the launch these parameters, the program's own kernel last. The program may
// have taken any of the launch's nodes for its kernel's. None if the node is no part of such a launch.
std::vector<node_edit> spread_edit(const annotated_kernel& kernel, void* node,
                                   const kernel_node& wanted);

} // namespace debug_print::runtime::cuda

#endif

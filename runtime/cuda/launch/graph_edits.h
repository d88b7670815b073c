// Keeps a program's change to a captured launch right, although that launch is now several nodes.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_GRAPH_EDITS_H
#define DEBUG_PRINT_CUDA_LAUNCH_GRAPH_EDITS_H

#include "cuda/launch/kernels.h"

#include <set>

namespace debug_print::runtime::cuda {

// The function or kernel that a node launches; null for other nodes.
const void* kernel_of_node(void* node);

// Copies the parameters that a program passes to any of the calls that edit a node. None unless they
// are a kernel's.
std::optional<any_node> read_node_parameters(const void* given, bool of_any_type, bool of_driver);

struct captured_launch {
  std::shared_ptr<device_channel> channel;
  std::vector<void*> nodes; // from the first marker to the last
  launch_plan plan;
  u64 counter; // the address of its count of replays

  void* own() const { return nodes.at(1 + leading_launches(plan)); } // the kernel's
};

// The launch that a node is a part of, if any.
std::optional<captured_launch> launch_around(void* node);

// The nodes that the runtime has added for launches and for dumps.
std::set<void*> helpers_among(std::span<void* const> nodes);

// With no executable graph, these edit the graph itself.
int set_node(void* executable, void* node, const kernel_node& launch);
void set_first_marker(void* executable, captured_launch& launch);

// A node with what the program would have found in this one, if that launches a twin.
class plain_node {
public:
  explicit plain_node(void* node);

  void* get() const { return node_; } // null for any other node
  const kernel_node& traced() const { return traced_; }
  kernel_node launch() const; // with its own copy of the arguments

private:
  std::unique_ptr<CUgraph_st, int (*)(graph_handle)> graph_{nullptr, nullptr};
  void* node_ = nullptr;
  kernel_node traced_{};
};

struct node_edit {
  void* executable; // null if the graph itself is edited
  void* node;       // the program may have taken any of a launch's nodes for its kernel's
  kernel_node wanted;
  const annotated_kernel* kernel; // null if the wanted one has no annotations
};

// Gives all of a traced launch's nodes what goes with the edit. `own_edit` makes the program's own
// call, on the given node. Returns the status, or nothing if the node is no part of such a launch.
std::optional<int> edit_launch(session& s, const node_edit& edit,
                               const std::function<int(void* node)>& own_edit);

} // namespace debug_print::runtime::cuda

#endif

// Graphs, each a chain of kernel nodes and its own executable.
#include "state.h"

#include <algorithm>
#include <cstdio>

namespace {

bool logs = false;

fake::node& node_of(void* node) { return *static_cast<fake::node*>(node); }

int give_neighbour(fake::node* neighbour, void** nodes, size_t* count) {
  *count = neighbour != nullptr ? 1 : 0;
  if (nodes != nullptr)
    nodes[0] = neighbour;
  return cu::success;
}

} // namespace

void fake::add_node(graph_handle graph, const launch& work) {
  auto* added = new node{work, graph->nodes.empty() ? nullptr : graph->nodes.back()};
  if (added->previous != nullptr)
    added->previous->next = added;
  graph->nodes.push_back(added);
}

void fake_log_replays(bool on) { logs = on; }

int cuGraphCreate(graph_handle* graph, unsigned /*flags*/) {
  *graph = new CUgraph_st;
  return cu::success;
}

int cuGraphDestroy(graph_handle graph) {
  graph->nodes.clear();
  return cu::success;
}

int cuGraphAddKernelNode_v2(void** node, graph_handle graph, const void* /*after*/,
                            size_t /*count*/, const driver_kernel_node* parameters) {
  fake::add_node(graph, fake::make_launch(parameters->launch));
  *node = graph->nodes.back();
  return cu::success;
}

int cuGraphInstantiateWithFlags(void** executable, graph_handle graph,
                                unsigned long long /*flags*/) {
  *executable = graph;
  return cu::success;
}

int cuGraphExecGetFlags(void* /*executable*/, std::uint64_t* flags) {
  *flags = 0;
  return cu::success;
}

int cuGraphExecDestroy(void* /*executable*/) { return cu::success; }

int cuGraphNodeSetEnabled(void* /*executable*/, void* node, unsigned is_enabled) {
  node_of(node).is_enabled = is_enabled != 0;
  return cu::success;
}

int cuGraphLaunch(void* executable, stream_handle /*stream*/) {
  for (const fake::node* node : static_cast<graph_handle>(executable)->nodes) {
    if (!node->is_enabled)
      continue;
    if (logs)
      std::printf("ran %s\n", node->work.function->name.c_str());
    fake::enqueue([work = node->work] { fake::run(work); });
  }
  return cu::success;
}

int cuGraphGetNodes(graph_handle graph, void** nodes, size_t* count) {
  *count = graph->nodes.size();
  if (nodes != nullptr)
    std::ranges::copy(graph->nodes, nodes);
  return cu::success;
}

int cuGraphNodeGetType(void* /*node*/, int* type) {
  *type = cu::kernel_node_type;
  return cu::success;
}

int cuGraphNodeGetDependencies_v2(void* node, void** nodes, void* /*edges*/, size_t* count) {
  return give_neighbour(node_of(node).previous, nodes, count);
}

int cuGraphNodeGetDependentNodes_v2(void* node, void** nodes, void* /*edges*/, size_t* count) {
  return give_neighbour(node_of(node).next, nodes, count);
}

int cuGraphKernelNodeGetParams_v2(void* node, driver_kernel_node* parameters) {
  fake::launch& work = node_of(node).work;
  work.pointers.clear();
  for (std::vector<u8>& argument : work.arguments)
    work.pointers.push_back(argument.data());
  *parameters = {
      {work.function, work.grid, work.block, work.shared_bytes, work.pointers.data(), nullptr},
      nullptr,
      nullptr};
  return cu::success;
}

int cuGraphKernelNodeSetParams_v2(void* node, const driver_kernel_node* parameters) {
  node_of(node).work = fake::make_launch(parameters->launch);
  return cu::success;
}

int cuGraphExecKernelNodeSetParams_v2(void* /*executable*/, void* node,
                                      const driver_kernel_node* parameters) {
  node_of(node).work = fake::make_launch(parameters->launch);
  return cu::success;
}

#include "cuda/launch/graph_edits.h"

#include "cuda/launch/launch.h"

#include <cstring>

namespace debug_print::runtime::cuda {
namespace {

constexpr size_t longest_launch = 5; // two markers, two probes and the kernel

std::optional<driver_kernel_node> parameters_of(void* node) {
  int type = -1;
  driver_kernel_node parameters{};
  if (node == nullptr || api().cuGraphNodeGetType(node, &type) != cu::success ||
      type != cu::kernel_node_type ||
      api().cuGraphKernelNodeGetParams(node, &parameters) != cu::success)
    return std::nullopt;
  return parameters;
}

template <class Query> void* only_neighbour(Query query, void* node) {
  std::array<void*, 2> nodes{};
  std::array<u64, 2> edges{};
  size_t count = nodes.size();
  return query(node, nodes.data(), edges.data(), &count) == cu::success && count == 1 ? nodes[0]
                                                                                      : nullptr;
}

// The nodes between the two markers that `node` is one of, or lies between.
std::vector<void*> launch_around(const device_channel& channel, void* node) {
  for (size_t steps = 0; !channel.is_begin_kernel(kernel_of_node(node)); ++steps) {
    node =
        steps < longest_launch ? only_neighbour(api().cuGraphNodeGetDependencies, node) : nullptr;
    if (node == nullptr || channel.is_end_kernel(kernel_of_node(node)))
      return {};
  }
  std::vector<void*> inner;
  while (node != nullptr && inner.size() < longest_launch) {
    node = only_neighbour(api().cuGraphNodeGetDependentNodes, node);
    if (channel.is_end_kernel(kernel_of_node(node)))
      return inner;
    inner.push_back(node);
  }
  return {};
}

} // namespace

const void* kernel_of_node(void* node) {
  const std::optional<driver_kernel_node> found = parameters_of(node);
  return found ? found->name() : nullptr;
}

std::optional<any_node> read_node_parameters(const void* given, bool of_any_type, bool of_driver) {
  if (given == nullptr)
    return std::nullopt;
  any_node copy{};
  if (of_any_type) {
    std::memcpy(&copy, given, sizeof copy);
  } else {
    // Only the driver's form goes on, and the rest counts only where it names no function.
    std::memcpy(&copy.kernel.launch, given, sizeof copy.kernel.launch);
    if (of_driver && copy.kernel.launch.function == nullptr)
      std::memcpy(&copy.kernel, given, sizeof copy.kernel);
  }
  return copy.type == cu::kernel_node_type ? std::optional(copy) : std::nullopt;
}

std::vector<node_edit> spread_edit(const annotated_kernel& kernel, void* node,
                                   const kernel_node& wanted) {
  const std::vector<void*> inner = launch_around(*kernel.channel, node);
  if (inner.size() % 2 == 0)
    return {};
  void* const own = inner[inner.size() / 2];
  const auto with_layout_of = [&](void* other) {
    const kernel_node old = parameters_of(other).value().launch;
    kernel_node result = wanted;
    result.grid = old.grid;
    result.shared_bytes = old.shared_bytes;
    return result;
  };
  std::vector<node_edit> edits;
  for (void* probe : inner) {
    if (probe == own)
      continue;
    // A kernel with no probe of its own would simply run.
    if (kernel.probed_parameters != 0)
      edits.push_back({probe, with_layout_of(probe)});
    else
      warn_once(fmt::format("a graph node now runs {}, but the dumps around it still show the "
                            "parameters of the kernel that was captured",
                            kernel.name));
  }
  // What was read from a probe and is written back says nothing of the kernel's grid.
  const bool is_probes = node != own && looks_like_probe(wanted.shared_bytes);
  edits.push_back({own, is_probes ? with_layout_of(own) : wanted});
  edits.back().parameters.shared_bytes =
      static_cast<u32>(disguised(edits.back().parameters.shared_bytes));
  return edits;
}

} // namespace debug_print::runtime::cuda

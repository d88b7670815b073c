#include "cuda/launch/graph_edits.h"

#include "cuda/driver/stack.h"
#include "cuda/launch/allocations.h"
#include "cuda/launch/launch.h"

#include <cstring>

namespace debug_print::runtime::cuda {
namespace {

constexpr size_t longest_launch = 7; // the kernel, and on each side a marker and two for parameters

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

std::vector<void*> nodes_around(const device_channel& channel, void* node) {
  for (size_t steps = 0; !channel.is_begin_kernel(kernel_of_node(node)); ++steps) {
    node =
        steps < longest_launch ? only_neighbour(api().cuGraphNodeGetDependencies, node) : nullptr;
    if (node == nullptr || channel.is_end_kernel(kernel_of_node(node)))
      return {};
  }
  std::vector<void*> nodes{node};
  while (node != nullptr && nodes.size() < longest_launch) {
    node = only_neighbour(api().cuGraphNodeGetDependentNodes, node);
    nodes.push_back(node);
    if (channel.is_end_kernel(kernel_of_node(node)))
      return nodes;
  }
  return {};
}

void set_twin(const node_edit& edit, void* node, const launch_plan& plan) {
  if (edit.kernel == nullptr || edit.kernel->twin == nullptr)
    return;
  kernel_node launch = edit.wanted;
  launch.function = edit.kernel->twin;
  std::string obstacle = make_stack_for(edit.kernel->listed.stack);
  if (obstacle.empty())
    obstacle =
        prepare_twin(edit.kernel->function, edit.kernel->twin,
                     {launch.grid, launch.block, launch.shared_bytes, nullptr, nullptr, nullptr},
                     threads_of(plan));
  if (obstacle.empty() && set_node(edit.executable, node, launch) == cu::success)
    return;
  warn_once(fmt::format("{} runs without its dumps in an edited graph node{}{}", edit.kernel->name,
                        obstacle.empty() ? "" : ": ", obstacle));
}

// The kernels `before` and `after` take the arguments too. Where the new kernel has others, they and
// its dumps of parameters are left out.
void set_parameter_node(const node_edit& edit, device_channel& channel, void* node,
                        const launch_plan& plan, const kernel_node& own, moment when) {
  kernel_node launch = channel.idle_launch();
  if (edit.kernel != nullptr && !edit.kernel->is_muted &&
      (edit.kernel->listed.flags & dumps_parameters) == plan.parameter_flags) {
    launch = parameter_launch(*edit.kernel, plan, when);
    launch.arguments = own.arguments;
    launch.extra = own.extra;
  }
  check(set_node(edit.executable, node, launch), "edit the dumps around a graph node");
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

std::optional<captured_launch> launch_around(void* node) {
  const std::shared_ptr<device_channel> channel =
      device_channel::find(current_context_id().value_or(0));
  const std::vector<void*> nodes = channel ? nodes_around(*channel, node) : std::vector<void*>();
  if (nodes.empty())
    return std::nullopt;
  void* const* const arguments = parameters_of(nodes.front()).value().launch.arguments;
  return captured_launch{channel, nodes,
                         bit_copy<launch_plan>(*static_cast<const u8*>(arguments[1])),
                         bit_copy<u64>(*static_cast<const u8*>(arguments[2]))};
}

std::set<void*> helpers_among(std::span<void* const> nodes) {
  const std::shared_ptr<device_channel> channel =
      device_channel::find(current_context_id().value_or(0));
  std::set<void*> helpers;
  for (void* node : channel ? nodes : nodes.first(0)) {
    const void* const kernel = kernel_of_node(node);
    if (channel->is_check_kernel(kernel))
      helpers.insert(node);
    if (const auto launch = channel->is_begin_kernel(kernel) ? launch_around(node) : std::nullopt) {
      helpers.insert(launch->nodes.begin(), launch->nodes.end());
      if (launch->plan.label.kernel != 0)
        helpers.erase(launch->own());
    }
  }
  return helpers;
}

int set_node(void* executable, void* node, const kernel_node& launch) {
  const driver_kernel_node parameters{launch, nullptr, nullptr};
  return executable != nullptr ? api().cuGraphExecKernelNodeSetParams(executable, node, &parameters)
                               : api().cuGraphKernelNodeSetParams(node, &parameters);
}

void set_first_marker(void* executable, captured_launch& launch) {
  kernel_node marker = parameters_of(launch.nodes.front()).value().launch;
  std::array<void*, 3> arguments{marker.arguments[0], &launch.plan, &launch.counter};
  marker.arguments = arguments.data();
  check(set_node(executable, launch.nodes.front(), marker), "edit the dumps around a graph node");
}

kernel_node plain_node::launch() const {
  return parameters_of(node_).value_or(driver_kernel_node{}).launch;
}

plain_node::plain_node(void* node) {
  const std::optional<driver_kernel_node> found = parameters_of(node);
  function_handle function =
      found ? plain_form_of(bit_copy<function_handle>(found->launch.function)) : nullptr;
  if (!found || function == nullptr)
    return;
  traced_ = found->launch;
  driver_kernel_node plain{traced_, nullptr, nullptr};
  plain.launch.function = function;
  graph_handle graph = nullptr;
  check(api().cuGraphCreate(&graph, 0), "read a graph node");
  graph_ = {graph, api().cuGraphDestroy};
  check(api().cuGraphAddKernelNode(&node_, graph, nullptr, 0, &plain), "read a graph node");
}

std::optional<int> edit_launch(session& s, const node_edit& edit,
                               const std::function<int(void* node)>& own_edit) {
  std::optional<captured_launch> launch = launch_around(edit.node);
  if (!launch)
    return std::nullopt;
  auto& [channel, nodes, plan, counter] = *launch;
  const size_t own = 1 + leading_launches(plan);
  // A program that sets each node to what it has read there also names the runtime's own kernels.
  if (plan.label.kernel == 0 ||
      (edit.node != nodes.at(own) && edit.wanted.function == kernel_of_node(edit.node)))
    return std::nullopt;

  // The program's own call also checks the edit. It may free the arguments that it was given.
  if (const int status = own_edit(nodes.at(own)); status != cu::success)
    return status;
  const kernel_node given =
      edit.executable != nullptr ? edit.wanted : parameters_of(nodes[own]).value().launch;
  if (edit.kernel != nullptr) {
    plan.label.kernel = edit.kernel->number;
    plan.needs_markers |= edit.kernel->has_sites_in_place;
    plan_dimensions(plan, s.options(), *edit.kernel, given.grid, given.block);
    list_allocations(s, plan, *edit.kernel, given.arguments, given.extra, true);
    if (edit.kernel->has(dumps_parameters) &&
        (edit.kernel->listed.flags & dumps_parameters) != plan.parameter_flags)
      warn_once(fmt::format("the tensor parameters of {} are not dumped in a graph node that was "
                            "captured with another kernel",
                            edit.kernel->name));
  }
  if ((plan.parameter_flags & needs_before) != 0)
    set_parameter_node(edit, *channel, nodes[1], plan, given, moment::init);
  if ((plan.parameter_flags & sends_at_exit) != 0)
    set_parameter_node(edit, *channel, nodes.at(own + 1), plan, given, moment::exit);
  set_first_marker(edit.executable, *launch);
  set_twin({edit.executable, edit.node, given, edit.kernel}, nodes[own], plan);
  return cu::success;
}

} // namespace debug_print::runtime::cuda

// The calls that add, read and edit a graph's kernel nodes.
#include "cuda/intercept/handlers.h"
#include "cuda/launch/graph_edits.h"
#include "cuda/launch/replays.h"

#include <algorithm>

namespace debug_print::runtime::cuda {
namespace {

// A node that was not captured with its markers has none, and runs the plain code.
void warn_of_bare_node(const std::shared_ptr<const annotated_kernel>& kernel) {
  if (!kernel || kernel->is_muted)
    return;
  kernel->count->is_awaited = false;
  warn_once(fmt::format("{} prints nothing from a graph node that was built by hand; add it by "
                        "stream capture instead",
                        kernel->name));
}

// `forward` makes the program's own call, for the given node.
template <class Parameters>
void edit(intercepted_call& call, void* executable, void* node, Parameters* given,
          const std::function<int(void*)>& forward) {
  const std::optional<any_node> wanted =
      read_node_parameters(given, std::is_same_v<Parameters, any_node>,
                           std::is_same_v<Parameters, const driver_kernel_node>);
  if (!wanted || loaded_driver() == nullptr)
    return;
  if (executable != nullptr && node != nullptr)
    stop_switching(executable, node);
  const std::shared_ptr<const annotated_kernel> kernel =
      find_kernel(call.owner(), wanted->kernel.name(), call.runtime());
  if (const std::optional<int> status = edit_launch(
          call.owner(), {executable, node, wanted->kernel.launch, kernel.get()}, forward))
    call.answer(*status);
  else if (call.forward() == cu::success)
    warn_of_bare_node(kernel);
}

// The runtime's nodes that the program has found in the list of a graph's. It has come by any other
// where it expects its kernel's: as a capture's last node, say.
struct listed_helpers {
  static listed_helpers& instance() {
    static auto& one = *new listed_helpers;
    return one;
  }

  bool holds(void* node) {
    const std::scoped_lock lock(mutex);
    return std::ranges::any_of(of_graphs, [&](const auto& of) { return of.second.contains(node); });
  }

  std::mutex mutex;
  std::map<graph_handle, std::set<void*>> of_graphs;
};

void* node_meant_by(void* node) {
  const std::optional<captured_launch> launch = launch_around(node);
  return launch && launch->plan.label.kernel != 0 && !listed_helpers::instance().holds(node)
             ? launch->own()
             : node;
}

kernel_node& launch_in(kernel_node& node) { return node; }
kernel_node& launch_in(driver_kernel_node& node) { return node.launch; }

} // namespace

void add_node(intercepted_call& call, void** node) {
  if (call.forward() == cu::success && loaded_driver() != nullptr)
    warn_of_bare_node(find_kernel(call.owner(), kernel_of_node(*node), nullptr));
}

// The program's own nodes come first, and so have the places that they have in the plain build.
void list_nodes(intercepted_call& call, graph_handle graph, void** nodes, const size_t* count) {
  const size_t room = nodes != nullptr && count != nullptr ? *count : 0;
  if (call.forward() != cu::success || room == 0 || loaded_driver() == nullptr)
    return;
  const std::vector<void*> all = nodes_of(graph);
  const std::set<void*> helpers = helpers_among(all);
  if (helpers.empty())
    return;
  listed_helpers& listed = listed_helpers::instance();
  const std::scoped_lock lock(listed.mutex);
  size_t given = 0;
  for (const bool of_helpers : {false, true})
    for (void* node : all) {
      if (given == room || helpers.contains(node) != of_helpers)
        continue;
      nodes[given++] = node;
      if (of_helpers)
        listed.of_graphs[graph].insert(node);
    }
}

void forget_listed_nodes(graph_handle graph) {
  listed_helpers& listed = listed_helpers::instance();
  const std::scoped_lock lock(listed.mutex);
  listed.of_graphs.erase(graph);
}

// Programs find their nodes by the kernel, and may change the arguments where they lie.
template <class Parameters>
void read_node(typed_call<void*, Parameters*>& call, void* node, Parameters* parameters) {
  if (loaded_driver() == nullptr)
    return;
  node = node_meant_by(node);
  const plain_node plain(node);
  if (call.forward_with(plain.get() != nullptr ? plain.get() : node, parameters) != cu::success ||
      plain.get() == nullptr)
    return;
  launch_in(*parameters).arguments = plain.traced().arguments;
  launch_in(*parameters).extra = plain.traced().extra;
}

template <class Parameters>
void edit_node(typed_call<void*, Parameters*>& call, void* node, Parameters* parameters) {
  edit(call, nullptr, node, parameters,
       [&](void* own) { return call.forward_with(own, parameters); });
}

template <class Parameters>
void edit_instantiated_node(typed_call<void*, void*, Parameters*>& call, void* executable,
                            void* node, Parameters* parameters) {
  edit(call, executable, node, parameters,
       [&](void* own) { return call.forward_with(executable, own, parameters); });
}

void set_node_attribute(typed_call<void*, int, const void*>& call, void* node, int attribute,
                        const void* value) {
  if (const std::optional<captured_launch> launch = launch_around(node))
    call.forward_with(launch->own(), attribute, value);
}

void enable_node(typed_call<void*, void*, unsigned>& call, void* executable, void* node,
                 unsigned is_enabled) {
  if (executable != nullptr && node != nullptr)
    stop_switching(executable, node);
  if (const std::optional<captured_launch> launch = launch_around(node))
    for (void* part : launch->nodes)
      if (call.forward_with(executable, part, is_enabled) != cu::success)
        return;
}

template void read_node(typed_call<void*, kernel_node*>&, void*, kernel_node*);
template void read_node(typed_call<void*, driver_kernel_node*>&, void*, driver_kernel_node*);

#define DEBUG_PRINT_INSTANTIATE_EDITS(Parameters)                                                  \
  template void edit_node(typed_call<void*, Parameters*>&, void*, Parameters*);                    \
  template void edit_instantiated_node(typed_call<void*, void*, Parameters*>&, void*, void*,       \
                                       Parameters*);
DEBUG_PRINT_INSTANTIATE_EDITS(const kernel_node)
DEBUG_PRINT_INSTANTIATE_EDITS(const driver_kernel_node)
DEBUG_PRINT_INSTANTIATE_EDITS(any_node)

} // namespace debug_print::runtime::cuda

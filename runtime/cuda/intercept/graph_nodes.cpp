// The calls that add, read and edit a graph's kernel nodes.
#include "cuda/intercept/handlers.h"
#include "cuda/launch/graph_edits.h"

namespace debug_print::runtime::cuda {
namespace {

// The part of `all` that a call with these parameters takes.
template <class Parameters> Parameters* part_of(any_node& all) {
  if constexpr (std::is_same_v<Parameters, any_node>)
    return &all;
  else if constexpr (std::is_same_v<Parameters, const driver_kernel_node>)
    return &all.kernel;
  else
    return &all.kernel.launch;
}

// `forward` makes the program's own call, for the given node and parameters.
template <class Parameters, class Forward>
void edit(intercepted_call& call, void* node, Parameters* given, const Forward& forward) {
  std::optional<any_node> wanted =
      read_node_parameters(given, std::is_same_v<Parameters, any_node>,
                           std::is_same_v<Parameters, const driver_kernel_node>);
  const std::shared_ptr<const annotated_kernel> kernel =
      wanted ? find_kernel(call.owner(), wanted->kernel.name(), call.runtime()) : nullptr;
  if (!kernel)
    return;
  for (const node_edit& one : spread_edit(*kernel, node, wanted->kernel.launch)) {
    wanted->kernel.launch = one.parameters;
    if (forward(one.node, part_of<Parameters>(*wanted)) != cu::success)
      return;
  }
}

} // namespace

void add_node(intercepted_call& call, void** node) {
  if (call.forward() == cu::success && loaded_driver() != nullptr)
    find_kernel(call.owner(), kernel_of_node(*node), nullptr);
}

template <class Parameters>
void read_node(typed_call<void*, Parameters*>& call, void* /*node*/, Parameters* /*parameters*/) {
  call.forward();
}

template <class Parameters>
void edit_node(typed_call<void*, Parameters*>& call, void* node, Parameters* parameters) {
  edit(call, node, parameters,
       [&](void* one, Parameters* wanted) { return call.forward_with(one, wanted); });
}

template <class Parameters>
void edit_instantiated_node(typed_call<void*, void*, Parameters*>& call, void* executable,
                            void* node, Parameters* parameters) {
  edit(call, node, parameters,
       [&](void* one, Parameters* wanted) { return call.forward_with(executable, one, wanted); });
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

// The calls that make, launch and end an executable graph.
#include "cuda/driver/stack.h"
#include "cuda/intercept/handlers.h"
#include "cuda/launch/replays.h"

namespace debug_print::runtime::cuda {

void instantiate_graph(intercepted_call& call, void** executable, graph_handle graph) {
  make_deferred_stack();
  if (call.forward() == cu::success && loaded_driver() != nullptr)
    note_instantiation(call.owner(), *executable, graph);
}

void launch_graph(intercepted_call& call, void* executable) {
  replay(call.owner(), executable, [&] { return call.forward(); });
}

void update_executable(intercepted_call& /*call*/, void* executable) {
  make_deferred_stack();
  if (executable != nullptr)
    stop_switching(executable, nullptr);
}

void destroy_executable(intercepted_call& /*call*/, void* executable) {
  forget_executable(executable);
}

void destroy_graph(intercepted_call& call, graph_handle graph) {
  forget_listed_nodes(graph);
  if (defer_destruction(graph))
    call.answer(cu::success);
}

void destroy_node(intercepted_call& /*call*/, void* node) {
  if (node != nullptr)
    stop_switching(nullptr, node);
}

} // namespace debug_print::runtime::cuda

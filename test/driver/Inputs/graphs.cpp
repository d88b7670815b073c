#include "adder.h"

#include <functional>

namespace {

graph_handle capture(const std::function<void(stream_handle)>& work) {
  stream_handle stream = new_stream();
  graph_handle graph = nullptr;
  must(cudaStreamBeginCapture(stream, 0));
  work(stream);
  must(cudaStreamEndCapture(stream, &graph));
  return graph;
}

void replay(graph_handle graph, const char* step) {
  must(cuGraphLaunch(graph, nullptr));
  finish(step);
}

// As a program finds it.
void* node_that_launches(graph_handle graph, function_handle function) {
  std::array<void*, 8> nodes{};
  size_t count = nodes.size();
  must(cuGraphGetNodes(graph, nodes.data(), &count));
  for (void* node : std::span(nodes).first(count)) {
    kernel_node parameters{};
    must(cudaGraphKernelNodeGetParams(node, &parameters));
    if (parameters.function == function)
      return node;
  }
  std::abort();
}

} // namespace

SCENARIO(two_graphs) {
  function_handle add = function_in(adder().load());
  const int* values = ramp();
  const auto work = [&](stream_handle stream) {
    must(launch(add, {values, 7}, stream));
    dump("values", values, stream);
  };
  must(launch(add, {values, 6}));
  graph_handle first = capture(work);
  graph_handle second = capture(work);
  finish("captured");
  for (graph_handle graph : {second, first, second})
    replay(graph, "replay");
}

SCENARIO(switched) {
  function_handle add = function_in(adder().load());
  const int* values = ramp();
  graph_handle graph = capture([&](stream_handle stream) {
    must(launch(add, {values, 7}, stream));
    dump("values", values, stream);
  });
  void* executable = nullptr;
  must(cuGraphInstantiateWithFlags(&executable, graph, 0));
  void* node = node_that_launches(graph, add);
  must(cuGraphDestroy(graph)); // the fake's graph would then launch nothing
  fake_log_replays(true);
  for (const char* step : {"0", "1", "2"})
    replay(graph, step);
  must(cuGraphNodeSetEnabled(executable, node, 1));
  replay(graph, "3");
  must(cuGraphExecDestroy(executable));
  replay(graph, "destroyed");
}

SCENARIO(captured_fallback) {
  module_handle module = adder().load();
  fake_limit_threads(function_in(module, std::string("add") + symbols::twin), 512);
  fake_log_launches(true);
  replay(capture([&](stream_handle on) { must(launch(function_in(module), {}, on, 1024)); }),
         "replay");
}

SCENARIO(edits) {
  module_handle module = adder{.flags = has_twin | scans_at_init}.load();
  function_handle add = function_in(module);
  graph_handle graph = capture([&](stream_handle on) { must(launch(add, {ramp(), 2}, on)); });
  void* node = node_that_launches(graph, add);
  const auto edit = [&](function_handle function, operands given, const char* step) {
    const driver_kernel_node wanted{
        {function, {1, 1, 1}, {1, 1, 1}, 0, given.list(), nullptr}, nullptr, nullptr};
    must(variant() == "executable" ? cuGraphExecKernelNodeSetParams_v2(graph, node, &wanted)
                                   : cuGraphKernelNodeSetParams_v2(node, &wanted));
    replay(graph, step);
  };
  replay(graph, "as captured");
  edit(add, {ramp() + 1, 3}, "other arguments");
  edit(add, {ramp(), 5}, "too long");
  edit(function_in(module, "plain"), {}, "other kernel");
  edit(add, {ramp(), 1}, "back again");
}

SCENARIO(hand_built_node) {
  operands given;
  const driver_kernel_node wanted{
      {function_in(adder().load()), {1, 1, 1}, {1, 1, 1}, 0, given.list(), nullptr},
      nullptr,
      nullptr};
  graph_handle graph = nullptr;
  void* node = nullptr;
  must(cuGraphCreate(&graph, 0));
  must(cuGraphAddKernelNode_v2(&node, graph, nullptr, 0, &wanted));
  replay(graph, "replay");
}

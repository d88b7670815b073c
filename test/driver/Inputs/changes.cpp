#include "adder.h"

namespace {

void set(const char* variable, const char* value) {
  if (const char* complaint = debug_print_set_option(variable, value))
    std::puts(complaint);
}

} // namespace

// Nothing here waits, so each launch is still queued when the options change.
SCENARIO(changed_options) {
  function_handle add = function_in(adder().load());
  stream_handle stream = new_stream();
  fake_log_launches(true);
  must(launch(add, {nullptr, 1}, stream));
  set("DEBUG_PRINT_FORMAT", "hex");
  must(launch(add, {nullptr, 2}, stream));
  set("DEBUG_PRINT", "0");
  must(launch(add, {nullptr, 3}, stream));
  dump("disabled", ramp(), stream);
  set("DEBUG_PRINT", nullptr);
  set("DEBUG_PRINT_FORMAT", nullptr);
  must(launch(add, {nullptr, 4}, stream));
  finish("launched");
  set("DEBUG_PRINT_BUFFER", "4K");
  set("DEBUG_PRINT_LIMIT", "some");
}

SCENARIO(partial_graph) {
  const std::string variable(variant());
  function_handle add = function_in(adder().load());
  stream_handle stream = new_stream();
  graph_handle graph = nullptr;
  set(variable.c_str(), "0");
  must(cudaStreamBeginCapture(stream, 0));
  must(launch(add, {nullptr, 1}, stream));
  must(cudaStreamEndCapture(stream, &graph));
  set("DEBUG_PRINT_FORMAT", "hex");
  finish("captured");
  set(variable.c_str(), nullptr);
}

SCENARIO(steps) {
  function_handle add = function_in(adder().load());
  stream_handle stream = new_stream();
  const int* values = ramp();
  for (int step = 0; step < 3; ++step) {
    debug_print_step(step);
    must(launch(add, {nullptr, step}, stream));
    dump("queued", values, stream);
  }
  std::puts("all are queued");
  finish("launched");

  graph_handle graph = nullptr;
  must(cudaStreamBeginCapture(stream, 0));
  dump("replayed", values, stream);
  debug_print_step(3);
  must(cudaStreamEndCapture(stream, &graph));
  for (int step = 4; step < 6; ++step) {
    must(cuGraphLaunch(graph, stream));
    debug_print_step(step);
  }
  finish("replayed");
}

#include "scenario.h"

#include <thread>

namespace {

void replay_twice(graph_handle graph) {
  fake_log_launches(false);
  finish("captured");
  must(cuGraphLaunch(graph, nullptr));
  must(cuGraphLaunch(graph, nullptr));
  finish("replayed");
}

} // namespace

// The dump has no stream, and the capture is the first use of the runtime.
SCENARIO(capture) {
  stream_handle stream = variant().ends_with("per_thread") ? nullptr : new_stream();
  const int* values = ramp();
  if (variant() == "runtime")
    must(cudaStreamBeginCapture(stream, 0));
  else if (variant() == "runtime_per_thread")
    must(cudaStreamBeginCapture_ptsz(stream, 0));
  else if (variant() == "driver")
    must(cuStreamBeginCapture_v2(stream, 0));
  else if (variant() == "driver_per_thread")
    must(cuStreamBeginCapture_v2_ptsz(stream, 0));
  else
    must(cuStreamBeginCaptureToGraph(stream, nullptr, nullptr, nullptr, 0, 0));
  fake_log_launches(true);
  dump("x", values);
  graph_handle graph = nullptr;
  must(cudaStreamEndCapture_ptsz(stream, &graph));
  replay_twice(graph);
  dump("afterwards", values);
  finish("afterwards");
}

SCENARIO(unclear_capture) {
  stream_handle origin = new_stream();
  stream_handle side = new_stream();
  event_handle fork = nullptr;
  must(cuEventCreate(&fork, 0));
  const int* values = ramp();
  must(cudaStreamBeginCapture(origin, 0));
  if (variant() == "forked") {
    must(cuEventRecord(fork, origin));
    must(cudaStreamWaitEvent(side, fork, 0));
    dump("unclear", values);
  } else {
    std::thread([&] { dump("unclear", values); }).join();
  }
  dump("named", values, origin);
  graph_handle graph = nullptr;
  must(cudaStreamEndCapture(origin, &graph));
  replay_twice(graph);
}

SCENARIO(abandoned_capture) {
  stream_handle stream = new_stream();
  must(cudaStreamBeginCapture(stream, 0));
  must(cudaStreamDestroy(stream));
  dump("afterwards", ramp());
  finish("afterwards");
}

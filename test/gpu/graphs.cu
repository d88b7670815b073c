// Dumps become part of a captured graph, even the first of the process.
// RUN: %cuda %s -o %t
// GPU: %t replay 2>&1 | FileCheck %s --check-prefix=REPLAY --implicit-check-not=replay=
// GPU: env DEBUG_PRINT_LAUNCH=1 %t replay | FileCheck %s --check-prefix=ONE --implicit-check-not=replay=
// GPU: %t fork 2>&1 | sort | FileCheck %s --check-prefix=FORK --implicit-check-not=replay=
// GPU: %t many 2>&1 | FileCheck %s --check-prefix=MANY
#include "gpu_test.h"

#include <malloc.h>
#include <string>

__global__ void scale([[debug_print::shape(1), debug_print::at(exit)]] int* value, int factor) {
  [[debug_print]] const int old = *value;
  *value = old * factor;
}

template <class Work> cudaGraphExec_t capture(cudaStream_t stream, const Work& work) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  must(cudaStreamEndCapture(stream, &graph));
  must(cudaGraphInstantiate(&runnable, graph));
  must(cudaGraphDestroy(graph));
  return runnable;
}

void replay(cudaStream_t stream) {
  int* buffer = ramp<int>(1);
  cudaGraphExec_t graph = capture(stream, [&] {
    [[debug_print::shape(1), debug_print::stream(stream), debug_print("input", buffer)]];
    scale<<<1, 1, 0, stream>>>(buffer, 10);
    [[debug_print::shape(1), debug_print("output", buffer)]];
    // Memory that exists only while the graph runs.
    int* scratch = nullptr;
    must(cudaMallocAsync(&scratch, 4, stream));
    must(cudaMemcpyAsync(scratch, buffer, 4, cudaMemcpyDeviceToDevice, stream));
    [[debug_print::shape(1), debug_print(scratch)]];
    must(cudaFreeAsync(scratch, stream));
  });
  finish("capture");
  for (int input = 1; input <= 3; ++input) {
    must(cudaMemcpyAsync(buffer, &input, 4, cudaMemcpyHostToDevice, stream));
    must(cudaGraphLaunch(graph, stream));
  }
  finish("replays");
  // REPLAY-NOT: name=
  // REPLAY: done: capture
  // REPLAY-NEXT: name=input, {{.*}} replay=0
  // REPLAY-NEXT: [1]
  // REPLAY-NEXT: old = 1 ({{.*}} kernel=scale, launch=0, replay=0)
  // REPLAY-NEXT: name=value, {{.*}} exit, graph=0, kernel=scale, launch=0, replay=0
  // REPLAY-NEXT: [10]
  // REPLAY-NEXT: name=output, {{.*}} replay=0
  // REPLAY-NEXT: [10]
  // REPLAY-NEXT: name=scratch, {{.*}} replay=0
  // REPLAY-NEXT: [10]
  // REPLAY-COUNT-5: replay=1
  // REPLAY-NEXT: [20]
  // REPLAY-COUNT-5: replay=2
  // REPLAY-NEXT: [30]
  // REPLAY-NEXT: done: replays
  // ONE-COUNT-5: replay=1
}

void fork_and_join(cudaStream_t stream) {
  cudaStream_t side = nullptr;
  cudaEvent_t event = nullptr;
  must(cudaStreamCreate(&side));
  must(cudaEventCreate(&event));
  int* left = to_device<int>({1});
  int* right = to_device<int>({7});
  cudaGraphExec_t graph = capture(stream, [&] {
    must(cudaEventRecord(event, stream));
    must(cudaStreamWaitEvent(side, event));
    scale<<<1, 1, 0, stream>>>(left, 2);
    scale<<<1, 1, 0, side>>>(right, 3);
    [[debug_print::shape(1), debug_print::stream(side), debug_print(right)]];
    [[debug_print::shape(1), debug_print("ambiguous", left)]];
    must(cudaEventRecord(event, side));
    must(cudaStreamWaitEvent(stream, event));
  });
  must(cudaGraphLaunch(graph, stream));
  must(cudaGraphLaunch(graph, stream));
  finish("fork");
  // FORK: [21]
  // FORK: [63]
  // FORK: debug_print: left (graphs.cu:{{[0-9]+}}) is not dumped: {{.*}} add debug_print::stream(s)
  // FORK: done: fork
  // FORK-COUNT-2: name=right, {{.*}} replay=
  // FORK-COUNT-4: name=value, {{.*}} replay=
  // FORK: old = 1 ({{.*}} launch=0, replay=0)
  // FORK: old = 2 ({{.*}} launch=0, replay=1)
  // FORK: old = 21 ({{.*}} launch=1, replay=1)
  // FORK: old = 7 ({{.*}} launch=1, replay=0)
}

void many_captures(cudaStream_t stream) {
  const int* data = to_device<int>({5});
  size_t heap_at_start = 0;
  for (int i = 0; i < 10000; ++i) {
    cudaGraphExec_t graph = capture(stream, [&] {
      [[debug_print("step " + std::to_string(i)), debug_print::shape(1),
        debug_print::stream(stream)]] const int* view = data;
    });
    must(cudaGraphLaunch(graph, stream));
    must(cudaStreamSynchronize(stream));
    must(cudaGraphExecDestroy(graph));
    heap_at_start = i == 999 ? mallinfo2().uordblks : heap_at_start;
  }
  const auto growth = static_cast<long>(mallinfo2().uordblks - heap_at_start);
  std::printf("leaked: %s (%ld bytes)\n", growth > 9000L * 16 ? "yes" : "no", growth);
  // MANY-COUNT-9999: name=step {{[0-9]+}}, {{.*}} replay=0
  // MANY: name=step 9999, {{.*}} replay=0
  // MANY-NEXT: [5]
  // MANY-NEXT: leaked: no
}

int main(int /*argc*/, char** argv) {
  cudaStream_t stream = nullptr;
  must(cudaStreamCreate(&stream));
  const std::string mode = argv[1];
  (mode == "replay" ? replay : mode == "fork" ? fork_and_join : many_captures)(stream);
}

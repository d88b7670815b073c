// A replay that is filtered out runs the plain kernel, and the others keep their numbers and arguments.
// RUN: %cuda %s -o %t
// REQUIRES: hopper
// GPU: env DEBUG_PRINT_LAUNCH=1,4,6-7 %t 2>&1 | FileCheck %s --implicit-check-not=debug_print:
// GPU: env DEBUG_PRINT_STEP=1 %t steps 2>&1 | FileCheck %s --check-prefix=STEP
#include "gpu_test.h"

#include <debug_print/c_api.h>
#include <debug_print/debug_print.h>

// With `when`, a twin holds no copy of the plain code.
__global__ void __cluster_dims__(2) add([[debug_print::shape(1)]] int* sum, int term) {
  if (blockIdx.x != 0)
    return;
  [[debug_print::when(true), debug_print(term)]];
  sum[0] += term;
  sum[1] = debug_print::detail::sites_are_compiled ? 1 : 0;
}

cudaGraph_t capture(int* sum, int term) {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  must(cudaStreamCreate(&stream));
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  add<<<2, 1, 0, stream>>>(sum, term);
  [[using debug_print: shape(1), stream(stream)]] [[debug_print("after", sum)]];
  must(cudaStreamEndCapture(stream, &graph));
  return graph;
}

void replay(cudaGraphExec_t runnable, const int* sum, int times = 1) {
  for (int i = 0; i < times; ++i)
    must(cudaGraphLaunch(runnable, nullptr));
  const std::vector<int> result = to_host(sum, 2);
  std::printf("sum %d by the %s\n", result[0], result[1] != 0 ? "twin" : "kernel");
}

void by_steps(int* sum) {
  cudaGraphExec_t runnable = nullptr;
  must(cudaGraphInstantiate(&runnable, capture(sum, 1)));
  // STEP: sum 1 by the kernel
  // STEP: name=after, {{.*}} replay=1
  // STEP: sum 2 by the twin
  // STEP-NEXT: sum 3 by the kernel
  for (int step = 0; step < 3; ++step) {
    debug_print_step(step);
    replay(runnable, sum);
  }
}

void by_numbers(int* sum) {
  cudaGraph_t graph = capture(sum, 1);
  cudaGraphExec_t first = nullptr;
  cudaGraphExec_t second = nullptr;
  must(cudaGraphInstantiate(&first, graph));
  must(cudaGraphInstantiate(&second, graph));

  // An edit of the graph does not reach its instances.
  cudaGraphNode_t nodes[16] = {};
  size_t count = std::size(nodes);
  must(cudaGraphGetNodes(graph, nodes, &count));
  int term = 100;
  void* arguments[] = {&sum, &term};
  const cudaKernelNodeParams edit{reinterpret_cast<void*>(add), 2, 1, 0, arguments, nullptr};
  must(cudaGraphKernelNodeSetParams(nodes[0], &edit));
  must(cudaGraphDestroy(graph));

  // CHECK: sum 1 by the kernel
  replay(first, sum);
  // Nothing waits between these three.
  // CHECK-NEXT: name=sum, {{.*}} init, {{.*}} replay=1
  // CHECK-NEXT: [1]
  // CHECK-NEXT: term = 1 {{.*}}
  // CHECK-NEXT: name=sum, {{.*}} replay=1
  // CHECK-NEXT: [2]
  // CHECK-NEXT: name=after, {{.*}} replay=1
  // CHECK-NEXT: [2]
  // CHECK-NEXT: sum 4 by the kernel
  replay(first, sum, 3);
  // CHECK: name=sum, {{.*}} replay=4
  // CHECK: name=after, {{.*}} replay=4
  // CHECK-NEXT: [5]
  // CHECK-NEXT: sum 5 by the twin
  replay(second, sum);
  must(cudaGraphExecDestroy(second));
  // CHECK-NEXT: sum 6 by the kernel
  replay(first, sum);

  // An update brings another capture's arguments, and its count.
  cudaGraphExecUpdateResultInfo outcome{};
  must(cudaGraphExecUpdate(first, capture(sum, 10), &outcome));
  // CHECK-NEXT: sum 16 by the
  replay(first, sum);
  // CHECK: term = 10
  // CHECK: name=after, {{.*}} graph=1, replay=1
  // CHECK-NEXT: [26]
  // CHECK-NEXT: sum 26 by the twin
  replay(first, sum);
  must(cudaGraphExecDestroy(first));
}

int main(int argc, char** /*argv*/) {
  if (argc == 1) {
    by_numbers(to_device<int>({0, 0}));
    return 0;
  }
  by_steps(to_device<int>({0, 0}));
  // The switched graph ends with its context.
  // STEP-NEXT: sum 1 by the kernel
  // STEP: sum 2 by the twin
  must(cudaDeviceReset());
  by_steps(to_device<int>({0, 0}));
}

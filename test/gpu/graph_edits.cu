// A program that edits its graphs still computes the same, and its dumps follow.
// RUN: %cuda %s -o %t -L%cuda_lib/stubs -lcuda
// RUN: %cuda %S/Inputs/module.cu -o %t.cubin %cubin
// GPU: %t edit 2>&1 | FileCheck %s --check-prefix=EDIT --implicit-check-not=name=
// GPU: %t build 2>&1 | FileCheck %s --check-prefix=UNSEEN
// GPU: %t load %t.cubin 2>&1 | FileCheck %s --check-prefix=UNSEEN
// UNSEEN-DAG: a kernel's annotations were skipped, because its launch could not be followed
// UNSEEN-DAG: sum: 6
#include "Inputs/module.cu" // NOLINT(bugprone-suspicious-include)
#include "gpu_test.h"

#include <cuda.h>
#include <string>

cudaKernelNodeParams launch_of(void** arguments) {
  return {reinterpret_cast<void*>(add), dim3(2), dim3(1), 0, arguments, nullptr};
}

void run(cudaGraphExec_t graph, const int* sum) {
  must(cudaGraphLaunch(graph, nullptr));
  std::printf("sum: %d\n", to_host(sum, 1)[0]);
}

void edit() {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  must(cudaStreamCreate(&stream));
  int* first = to_device<int>({0});
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  add<<<1, 1, 0, stream>>>(first, 1);
  must(cudaStreamEndCapture(stream, &graph));
  must(cudaGraphInstantiate(&runnable, graph));
  must(cudaFree(first));

  // Without debug_print there is one node, so the program may pick any of the five.
  cudaGraphNode_t nodes[5] = {};
  size_t count = 5;
  must(cudaGraphGetNodes(graph, nodes, &count));
  for (int term = 1; term <= static_cast<int>(count); ++term) {
    int* sum = to_device<int>({100 * term});
    void* arguments[] = {&sum, &term};
    const cudaKernelNodeParams launch = launch_of(arguments);
    must(cudaGraphExecKernelNodeSetParams(runnable, nodes[term - 1], &launch));
    run(runnable, sum);
  }
  // EDIT: name=sum, {{.*}} exit, {{.*}} replay=0
  // EDIT-NEXT: [102]
  // EDIT-NEXT: sum: 102
  // EDIT: name=sum,
  // EDIT-NEXT: [204]
  // EDIT-NEXT: sum: 204
  // EDIT: name=sum,
  // EDIT-NEXT: [306]
  // EDIT-NEXT: sum: 306
  // EDIT: name=sum,
  // EDIT-NEXT: [408]
  // EDIT-NEXT: sum: 408
  // EDIT: name=sum, {{.*}} replay=4
  // EDIT-NEXT: [510]
  // EDIT-NEXT: sum: 510
}

int main(int /*argc*/, char** argv) {
  const std::string mode = argv[1];
  int* sum = to_device<int>({0});
  int term = 3;
  void* arguments[] = {&sum, &term};
  if (mode == "edit") {
    edit();
  } else if (mode == "build") {
    cudaGraph_t graph = nullptr;
    cudaGraphNode_t node = nullptr;
    cudaGraphExec_t runnable = nullptr;
    const cudaKernelNodeParams launch = launch_of(arguments);
    must(cudaGraphCreate(&graph, 0));
    must(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
    must(cudaGraphInstantiate(&runnable, graph));
    run(runnable, sum);
  } else {
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    void* entry = nullptr;
    cuModuleLoad(&module, argv[2]);
    cuModuleGetFunction(&function, module, "add");
    must(cudaGetDriverEntryPointByVersion("cuLaunchKernel", &entry, 12000, cudaEnableDefault));
    reinterpret_cast<decltype(&cuLaunchKernel)>(entry)(function, 2, 1, 1, 1, 1, 1, 0, nullptr,
                                                       arguments, nullptr);
    std::printf("sum: %d\n", to_host(sum, 1)[0]);
  }
}

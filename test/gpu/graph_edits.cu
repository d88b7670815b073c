// A program that edits its graphs still computes the same, and its dumps follow.
// RUN: %cuda %s -o %t -L%cuda_lib/stubs -lcuda
// GPU: %t runtime 2>&1 | FileCheck %s --check-prefix=EDIT --implicit-check-not=name=
// GPU: %t runtime-any 2>&1 | FileCheck %s --check-prefix=EDIT --implicit-check-not=name=
// GPU: %t driver 2>&1 | FileCheck %s --check-prefix=EDIT --implicit-check-not=name=
// GPU: %t driver-any 2>&1 | FileCheck %s --check-prefix=EDIT --implicit-check-not=name=
// GPU: %t build 2>&1 | FileCheck %s --check-prefix=UNSEEN
// UNSEEN-DAG: add prints nothing from a graph node that was built by hand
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

struct graph_place {
  cudaGraphExec_t runnable; // or null, to edit the graph itself
  cudaGraphNode_t node;
};

void edit_by_runtime(graph_place at, void** arguments, bool of_any_type) {
  const cudaKernelNodeParams launch = launch_of(arguments);
  cudaGraphNodeParams any{};
  any.type = cudaGraphNodeTypeKernel;
  any.kernel.func = launch.func;
  any.kernel.gridDim = launch.gridDim;
  any.kernel.blockDim = launch.blockDim;
  any.kernel.kernelParams = arguments;
  if (at.runnable == nullptr)
    must(of_any_type ? cudaGraphNodeSetParams(at.node, &any)
                     : cudaGraphKernelNodeSetParams(at.node, &launch));
  else
    must(of_any_type ? cudaGraphExecNodeSetParams(at.runnable, at.node, &any)
                     : cudaGraphExecKernelNodeSetParams(at.runnable, at.node, &launch));
}

// One form names a function, and the other a kernel.
void edit_by_driver(graph_place at, void** arguments, bool of_any_type) {
  CUDA_KERNEL_NODE_PARAMS launch{nullptr, 2, 1,         1,       1,       1,
                                 1,       0, arguments, nullptr, nullptr, nullptr};
  CUgraphNodeParams any{};
  any.type = CU_GRAPH_NODE_TYPE_KERNEL;
  any.kernel = {nullptr, 2, 1, 1, 1, 1, 1, 0, arguments, nullptr, nullptr, nullptr};
  must(cudaGetFuncBySymbol(&any.kernel.func, reinterpret_cast<void*>(add)));
  must(cudaGetKernel(&launch.kern, add));
  CUresult status = CUDA_SUCCESS;
  if (at.runnable == nullptr)
    status = of_any_type ? cuGraphNodeSetParams(at.node, &any)
                         : cuGraphKernelNodeSetParams(at.node, &launch);
  else
    status = of_any_type ? cuGraphExecNodeSetParams(at.runnable, at.node, &any)
                         : cuGraphExecKernelNodeSetParams(at.runnable, at.node, &launch);
  must(static_cast<cudaError_t>(status));
}

void edit(const std::string& form) {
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
  int* sum = nullptr;
  for (int term = 1; term <= static_cast<int>(count); ++term) {
    sum = to_device<int>({100 * term});
    void* arguments[] = {&sum, &term};
    const graph_place at{term % 2 == 0 ? nullptr : runnable, nodes[term - 1]};
    (form[0] == 'r' ? edit_by_runtime : edit_by_driver)(at, arguments, form.back() == 'y');
    if (at.runnable == nullptr)
      must(cudaGraphInstantiate(&runnable, graph));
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

  // EDIT-NEXT: sum: 510
  cudaLaunchAttributeValue urgent{};
  urgent.priority = -1;
  must(cudaGraphKernelNodeSetAttribute(nodes[0], cudaLaunchAttributePriority, &urgent));
  must(cudaGraphNodeSetEnabled(runnable, nodes[0], 0));
  run(runnable, sum);
}

void build() {
  int* sum = to_device<int>({0});
  int term = 3;
  void* arguments[] = {&sum, &term};
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  cudaGraphExec_t runnable = nullptr;
  const cudaKernelNodeParams launch = launch_of(arguments);
  must(cudaGraphCreate(&graph, 0));
  must(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
  must(cudaGraphInstantiate(&runnable, graph));
  run(runnable, sum);
}

int main(int /*argc*/, char** argv) {
  const std::string mode = argv[1];
  if (mode == "build")
    build();
  else
    edit(mode);
}

// A program finds its kernels' nodes where the plain build has them, reads them, and sets them again.
// RUN: %cuda %s -o %t
// GPU: %t 2>&1 | FileCheck %s --implicit-check-not=debug_print:
#include "gpu_test.h"

__global__ void add(int* sum, [[debug_print]] int term) { *sum += term; }
__global__ void scale(int* sum, [[debug_print]] int factor) { *sum *= factor; }

void set_operand(cudaGraphNode_t node, int* sum, int operand) {
  cudaKernelNodeParams launch{};
  must(cudaGraphKernelNodeGetParams(node, &launch));
  void* arguments[] = {static_cast<void*>(&sum), &operand};
  launch.kernelParams = arguments;
  must(cudaGraphKernelNodeSetParams(node, &launch));
}

void run(cudaGraph_t graph, const int* sum) {
  cudaGraphExec_t runnable = nullptr;
  must(cudaGraphInstantiate(&runnable, graph));
  must(cudaGraphLaunch(runnable, nullptr));
  std::printf("sum: %d\n", to_host(sum, 1)[0]);
}

int main() {
  int* sum = to_device<int>({0});
  cudaGraph_t graph = nullptr;
  must(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  add<<<1, 1, 0, cudaStreamPerThread>>>(sum, 1);
  scale<<<1, 1, 0, cudaStreamPerThread>>>(sum, 2);
  must(cudaStreamEndCapture(cudaStreamPerThread, &graph));

  // CHECK: term = 4 (
  // CHECK-NEXT: factor = 10 (
  // CHECK-NEXT: sum: 40
  cudaGraphNode_t nodes[2] = {};
  size_t count = 2;
  must(cudaGraphGetNodes(graph, nodes, &count));
  set_operand(nodes[0], sum, 4);
  set_operand(nodes[1], sum, 10);
  run(graph, sum);

  // CHECK-NEXT: term = 3 (
  // CHECK-NEXT: factor = 10 (
  // CHECK-NEXT: sum: 430
  count = 1;
  must(cudaGraphGetRootNodes(graph, nodes, &count));
  set_operand(nodes[0], sum, 3);
  run(graph, sum);
}

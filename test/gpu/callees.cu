// A site is reached however its function is called, and the file's small kernels are left alone.
// DEFINE: %{quiet} = -Xnvlink --suppress-stack-size-warning -Xptxas --suppress-stack-size-warning
// RUN: %cuda %s -o %t
// RUN: %if nvcc %{ %cuda %{quiet} -rdc=true %s -o %t.separate %} %else %{ cp %t %t.separate %}
// RUN: %if nvcc %{ %cuda %{quiet} -G %s -o %t.debug %} %else %{ %cuda -O0 %s -o %t.debug %}
// GPU: %t 2>&1 | grep -v cudaLimitStackSize | FileCheck %s --check-prefixes=CHECK,SMALL --implicit-check-not=debug_print:
// GPU: %t.separate 2>&1 | grep -v cudaLimitStackSize | FileCheck %s --implicit-check-not=debug_print:
// GPU: %t.debug 2>&1 | grep -v cudaLimitStackSize | FileCheck %s --implicit-check-not=debug_print:
#include "gpu_test.h"

__device__ __noinline__ int shown([[debug_print]] int value) { return value; }
__device__ __noinline__ int hidden(int value) { return -value; }

// NOLINTNEXTLINE(misc-no-recursion)
__device__ __noinline__ int descend([[debug_print]] int depth) {
  return depth == 0 ? shown(3) : hidden(descend(depth - 1));
}

__device__ int (*functions[])(int) = {hidden, shown};

__global__ void direct(int* out) { *out = shown(1); }
__global__ void indirect(int* out) { *out = functions[*out](2); }
__global__ void recursive(int* out) { *out = descend(*out + 10); }
__global__ void bystander(int* out) { ++*out; }

int main() {
  int* out = ramp<int>(1);
  // CHECK: value = 1 (
  // CHECK-NEXT: value = 2 ({{.*}} kernel=indirect, launch=0)
  // CHECK-NEXT: depth = 12 ({{.*}} kernel=recursive, launch=0)
  // CHECK-COUNT-11: depth = {{[1-9][01]?}} (
  // CHECK-NEXT: depth = 0 (
  // CHECK-NEXT: value = 3 (
  // CHECK-NEXT: done: callees
  direct<<<1, 1>>>(out);
  indirect<<<1, 1>>>(out);
  recursive<<<1, 1>>>(out);
  finish("callees");

  // SMALL: nodes: 1
  cudaGraph_t graph = nullptr;
  size_t nodes = 0;
  must(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  bystander<<<1, 1, 0, cudaStreamPerThread>>>(out);
  must(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  must(cudaGraphGetNodes(graph, nullptr, &nodes));
  std::printf("nodes: %zu\n", nodes);
}

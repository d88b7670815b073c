// A launch that works in the plain build works with annotations, and one that cannot dump is the
// plain build's.
// RUN: %cuda %s -o %t
// RUN: %plain_cuda %s -o %t.plain
// RUN: %same_code %t %t.plain
// GPU: %t 2>&1 | FileCheck %s --implicit-check-not=debug_print:
// GPU: %t.plain > %t.expected
// GPU: env DEBUG_PRINT=0 %t | diff %t.expected -
// GPU: env DEBUG_PRINT_NAME=absent %t 2> %t.log | diff %t.expected -
// GPU: FileCheck %s --check-prefix=FILTERED < %t.log
// FILTERED: twins.cu:{{[0-9]+}} product: filtered out
// GPU: env DEBUG_PRINT_LAUNCH=7 %t | grep -v '^nodes' > %t.later
// GPU: grep -v '^nodes' %t.expected | diff %t.later -
// GPU: %t crowded 2>&1 | FileCheck %s --check-prefix=CROWDED --implicit-check-not=name=
#include "gpu_test.h"

#include <cooperative_groups.h>
#include <cstring>

__global__ void hungry([[debug_print::shape(2)]] float* data, int rounds) {
  float kept[48];
#pragma unroll
  for (int i = 0; i < 48; ++i)
    kept[i] = data[(threadIdx.x + i) % 64];
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < 48; ++i)
      kept[i] += kept[(i + 1) % 48];
    [[debug_print(kept[0])]];
  }
  float sum = 0;
#pragma unroll
  for (const float value : kept)
    sum += value;
  data[64 + threadIdx.x] = sum;
}

__global__ void fused(float* out, float a, float c) {
  [[debug_print]] const float product = a * (1 + static_cast<float>(threadIdx.x) / 7);
  out[threadIdx.x] = product + c;
}

__global__ void together(int* counter) {
  atomicAdd(counter, 1);
  cooperative_groups::this_grid().sync();
  [[debug_print]] const bool all_came = *counter == static_cast<int>(gridDim.x * blockDim.x);
  if (!all_came)
    __trap();
}

__global__ void roomy(int* out, int count) {
  extern __shared__ int space[];
  space[count - 1] = 42;
  [[debug_print]] const int last = space[count - 1];
  *out = last;
}

// Only the dump keeps this array.
__global__ void crowded(int* out) {
  __shared__ int notes[1024];
  notes[threadIdx.x] = 1;
  [[debug_print(notes)]];
  *out = 7;
}

struct handle {
  void* __restrict__ q;
};

[[debug_print]] __global__ void unaliased(handle given, const float* __restrict__ x) {
  [[debug_print]] const handle copy = given;
  [[debug_print::shape(2)]] const float* __restrict__ local = x;
}

int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  must(cudaDeviceGetAttribute(&value, attribute, 0));
  return value;
}

void print_bits(const float* data, size_t count) {
  unsigned hash = 0;
  for (const float value : to_host(data, count)) {
    unsigned bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    hash = (hash * 31) + bits + (bits >> 16);
  }
  std::printf("bits: %x\n", hash);
}

void launch_on_every_multiprocessor(int* counter) {
  int resident = 0;
  must(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, together, 256, 0));
  void* arguments[] = {&counter};
  must(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(together),
                                   resident * device_attribute(cudaDevAttrMultiProcessorCount), 256,
                                   arguments));
}

// Programs find a captured launch by its kernel.
void count_nodes(float* data) {
  cudaGraph_t graph = nullptr;
  must(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  fused<<<3, 1, 0, cudaStreamPerThread>>>(data, 1, 2);
  must(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  cudaGraphNode_t nodes[8] = {};
  size_t count = 8;
  must(cudaGraphGetNodes(graph, nodes, &count));
  std::printf("nodes: %zu\n", count);
  for (size_t i = 0; i < count; ++i)
    if (cudaKernelNodeParams launch{};
        cudaGraphKernelNodeGetParams(nodes[i], &launch) == cudaSuccess &&
        launch.func == reinterpret_cast<void*>(fused))
      std::printf("found: %u blocks, c = %g\n", launch.gridDim.x,
                  *static_cast<float*>(launch.kernelParams[2]));
}

int main(int argc, char** /*argv*/) {
  float* data = ramp<float>(64 + 1024);
  int* out = ramp<int>(1);
  const int most_shared = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  if (argc > 1) {
    // CROWDED: crowded ran without its dumps: the shared memory that only its dumps read does not fit
    // CROWDED: out: 7
    must(cudaFuncSetAttribute(crowded, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared));
    crowded<<<1, 1, most_shared>>>(out);
    must(cudaGetLastError());
    std::printf("out: %d\n", to_host(out, 1)[0]);
    return 0;
  }

  // CHECK: given = {q=0x1230}
  // CHECK: x = [[X:0x[0-9a-f]+]] (
  // CHECK: copy = {q=0x1230}
  // CHECK: name=local, addr=[[X]], shape=(2)
  // CHECK-NEXT: [0.0000, 1.0000]
  // CHECK: done: restrict
  unaliased<<<1, 1>>>({reinterpret_cast<void*>(0x1230)}, data);
  finish("restrict");

  // CHECK: name=data, {{.*}} init, kernel=hungry
  // CHECK: kept[0] = 1.0000 (
  // CHECK: done: 1024 threads
  hungry<<<1, 1024>>>(data, 1);
  finish("1024 threads");
  print_bits(data, 64 + 1024);

  // CHECK: product = 0.3
  fused<<<1, 256>>>(data, 0.3F, -0.7F);
  print_bits(data, 256);

  // CHECK: all_came = true
  // CHECK: done: cooperative
  launch_on_every_multiprocessor(out);
  finish("cooperative");

  // CHECK: last = 42
  // CHECK: done: all the shared memory
  must(cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared));
  roomy<<<1, 1, most_shared>>>(out, most_shared / 4);
  finish("all the shared memory");

  // CHECK: too large: 1
  roomy<<<1, 1, most_shared + 4>>>(out, 1);
  std::printf("too large: %d\n", static_cast<int>(cudaGetLastError() != cudaSuccess));

  // CHECK: nodes: 3
  // CHECK-NEXT: found: 3 blocks, c = 2
  // CHECK-NOT: found
  count_nodes(data);
}

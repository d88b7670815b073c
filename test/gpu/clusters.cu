// Hopper's ways to launch: clusters of every kind, and programmatic dependent launches.
// REQUIRES: hopper
// RUN: %cuda %s -o %t
// GPU: %t > %t.out 2>&1
// GPU: FileCheck %s --implicit-check-not=debug_print: < %t.out
// GPU: not grep -q 'fixed clusters' %t.out || FileCheck %s --check-prefix=NVCC < %t.out
// GPU: env DEBUG_PRINT_NAME=absent %t 2>&1 | FileCheck %s --check-prefix=FILTERED \
// GPU:   --implicit-check-not=serialised
#include "gpu_test.h"

__device__ unsigned cluster_blocks() {
  unsigned count = 0;
  asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(count));
  return count;
}

__global__ void any_cluster([[debug_print::shape(gridDim.x), debug_print::at(exit)]] int* sizes) {
  [[debug_print]] const unsigned blocks = cluster_blocks();
  sizes[blockIdx.x] = static_cast<int>(blocks);
}

#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ >= 13
__global__ void __block_size__((64, 1, 1), (2, 1, 1))
    sized([[debug_print::shape(gridDim.x), debug_print::at(exit)]] int* threads) {
  threads[blockIdx.x] = static_cast<int>(blockDim.x);
}

__global__ void __cluster_dims__()
    required([[debug_print::shape(gridDim.x), debug_print::at(exit)]] int* sizes) {
  sizes[blockIdx.x] = static_cast<int>(cluster_blocks());
}
#endif

__global__ void first(volatile int* flag) {
  asm volatile("griddepcontrol.launch_dependents;");
  spin(20);
  [[debug_print]] const int written = 1;
  *flag = written;
}

// It does not wait for the first.
__global__ void second(volatile int* flag) {
  [[debug_print]] const int seen = *flag;
  flag[1] = seen;
}

template <class Kernel> void launch(Kernel kernel, int blocks, cudaLaunchAttribute way, int* data) {
  const cudaLaunchConfig_t config{dim3(blocks), dim3(32), 0, nullptr, &way, 1};
  must(cudaLaunchKernelEx(&config, kernel, data));
}

cudaLaunchAttribute clusters_of(unsigned blocks) {
  cudaLaunchAttribute way{};
  way.id = cudaLaunchAttributeClusterDimension;
  way.val.clusterDim = {blocks, 1, 1};
  return way;
}

int main() {
  int* data = ramp<int>(16);
  // CHECK: blocks = 16 (
  // CHECK: name=sizes, {{.*}} shape=(16)
  // CHECK-NEXT: [16, 16,
  must(cudaFuncSetAttribute(any_cluster, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  launch(any_cluster, 16, clusters_of(16), data);
  // CHECK: blocks = 4 (
  must(cudaFuncSetAttribute(any_cluster, cudaFuncAttributeRequiredClusterWidth, 4));
  must(cudaFuncSetAttribute(any_cluster, cudaFuncAttributeRequiredClusterHeight, 1));
  must(cudaFuncSetAttribute(any_cluster, cudaFuncAttributeRequiredClusterDepth, 1));
  any_cluster<<<4, 1>>>(data);
  finish("clusters");

#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ >= 13
  // NVCC: name=threads, {{.*}} shape=(8)
  // NVCC-NEXT: [64, 64, 64, 64, 64, 64, 64, 64]
  // NVCC: name=sizes, {{.*}} shape=(2), {{.*}} kernel=required
  // NVCC-NEXT: [2, 2]
  sized<<<4>>>(data);
  launch(required, 2, clusters_of(2), data);
  finish("fixed clusters");
#endif

  // CHECK: debug_print: launch 0 of first was serialised
  // CHECK: debug_print: launch 0 of second was serialised
  // CHECK: overlapped: 0
  // FILTERED: overlapped: 1
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  for (int round = 0; round < 2; ++round) { // the first loads the kernels, which waits
    must(cudaMemset(data, 0, 2 * sizeof(int)));
    first<<<1, 1>>>(data);
    launch(second, 1, early, data);
  }
  std::printf("overlapped: %d\n", 1 - to_host(data, 2)[1]);
}

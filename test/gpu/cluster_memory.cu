// Another block's shared memory is named with its owner, and not read where that block may have ended.
// REQUIRES: hopper
// RUN: %cuda %s -o %t
// GPU: %t | FileCheck %s
// GPU: env DEBUG_PRINT_TRACE=%t.trace %t > /dev/null && debug-print show %t.trace | FileCheck %s
#include "gpu_test.h"

// What cluster_group::map_shared_rank and sync do.
__device__ int* in_block(int* own, unsigned rank) {
  int* mapped = nullptr;
  asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(own), "r"(rank));
  return mapped;
}
__device__ void wait_for_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

__global__ void exchange(int* out) {
  __shared__ int tile[2];
  tile[threadIdx.x] = static_cast<int>((10 * blockIdx.x) + threadIdx.x);
  wait_for_cluster();
  [[debug_print::shape(2), debug_print("own", in_block(tile, blockIdx.x))]];
  // CHECK: name=own, {{.*}} space=shared, at=
  // CHECK-NEXT: [0, 1]
  [[using debug_print: shape(2), at(init, exit)]] int* next = in_block(tile, (blockIdx.x + 3) % 4);
  // CHECK-NEXT: name=next, {{.*}} space=shared, owner=block 3 of the cluster, at={{.*}} init
  // CHECK-NEXT: [30, 31]
  out[blockIdx.x] = next[1];
  [[debug_print::shape(1), debug_print(out)]];
  // CHECK-NEXT: name=out, {{.*}} space=global, at=
  wait_for_cluster();
  if (blockIdx.x == 0)
    spin(1);
  // CHECK: name=next, {{.*}} owner=block 3 of the cluster, at={{.*}} exit
  // CHECK-SAME: not read: the block that owns the memory may have ended
}

int main() {
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {4, 1, 1};
  const cudaLaunchConfig_t config{4, 2, 0, nullptr, &cluster, 1};
  must(cudaLaunchKernelEx(&config, exchange, ramp<int>(4)));
  finish("cluster");
}

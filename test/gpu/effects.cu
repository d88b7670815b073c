// Annotations leave a closure as it was, and miss neither a write nor a cluster's barrier.
// REQUIRES: hopper
// DEFINE: %{flags} = %if nvcc %{ --extended-lambda %}
// RUN: %cuda %{flags} %s -o %t
// GPU: env DEBUG_PRINT_FORMAT=compact %t \
// GPU:   | FileCheck %s --implicit-check-not=" = " --implicit-check-not=", ]"
// GPU: env DEBUG_PRINT=0 %t | FileCheck %s --check-prefix=OFF
#include "gpu_test.h"

#ifdef __clang__
#define _CG_CLUSTER_INTRINSICS_AVAILABLE
#endif
#include <cooperative_groups.h>

template <class Body> __global__ void call(Body body) { body(); }

void subtract(int* d, int a, int b) {
  call<<<1, 1>>>([=] __host__ __device__ {
    int* o = d;
#ifdef __CUDA_ARCH__
    [[debug_print(b)]];
#endif
    *o = a - b;
  });
}

__global__ void transpose_conflict_free(int* y) { y[threadIdx.x] += 10; }

__device__ void cast_away(const int& value) { const_cast<int&>(value) += 7; }
__device__ int peek(const int& value) { return value; }

struct span {
  int first, count;
};

__global__ void unseen_write(int* out) {
  [[debug_print]] int changed = out[0];
  [[debug_print]] int unchanged = out[1];
  [[debug_print]] span moved{out[1], 2};
  [[debug_print]] span still{out[1], 3};
  cast_away(changed);
  cast_away(moved.first);
  out[1] = peek(still.first);
  out[0] = changed + peek(unchanged);
}

// Each block fills the other's tile.
__global__ void exchange(int* out) {
  [[debug_print]] __shared__ int tile[2];
  const cooperative_groups::cluster_group cluster = cooperative_groups::this_cluster();
  int* other = cluster.map_shared_rank(&tile[0], static_cast<int>(1 - blockIdx.x));
  tile[threadIdx.x] = 0;
  cluster.sync();
  other[threadIdx.x] = static_cast<int>((10 * blockIdx.x) + threadIdx.x);
  cluster.sync();
  out[blockIdx.x] = tile[1];
}

int main() {
  int* out = ramp<int>(2);
  // CHECK: b = 3
  // CHECK: difference 7
  // OFF: difference 7
  subtract(out, 10, 3);
  finish("closure");
  std::printf("difference %d\n", to_host(out, 1)[0]);

  // CHECK: changed = 7
  // CHECK-NEXT: unchanged = 1
  // CHECK-NEXT: moved = {first=1, count=2}
  // CHECK-NEXT: still = {first=1, count=3}
  // CHECK-NEXT: moved = {first=8, count=2}
  // CHECK-NEXT: changed = 14
  unseen_write<<<1, 1>>>(out);
  finish("unseen");

  // CHECK: [0, 0, ]
  // CHECK: [10, 11, ]
  // CHECK: exchanged 11 1
  // OFF: exchanged 11 1
  cudaLaunchAttribute pair{}; // Clang ignores __cluster_dims__
  pair.id = cudaLaunchAttributeClusterDimension;
  pair.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t config{dim3(2), dim3(2), 0, nullptr, &pair, 1};
  must(cudaLaunchKernelEx(&config, exchange, out));
  finish("cluster");
  const std::vector<int> exchanged = to_host(out, 2);
  std::printf("exchanged %d %d\n", exchanged[0], exchanged[1]);

  {
    // CHECK: [21, 11, ]
    [[using debug_print: shape(2), at(exit)]] int* y = out;
    transpose_conflict_free<<<1, 2>>>(y);
  }
  finish("launch");
}

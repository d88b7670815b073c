// The README's example. Without a GPU, it dumps from the host.
// RUN: %cuda %s -o %t
// RUN: env CUDA_VISIBLE_DEVICES=none %t | FileCheck %s --check-prefix=HOST
// GPU: %t | FileCheck %s
#include <cstdio>
#include <cuda_runtime.h>

__global__ void row_sums([[debug_print::shape(2)]] float* sums, const float* in) {
  [[debug_print]] __shared__ float tile[2][3];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 3 + threadIdx.x];
  __syncthreads();
  const float* row = tile[threadIdx.y];
  [[debug_print(row[0] + row[1])]];
  if (threadIdx.x == 0)
    sums[threadIdx.y] = row[0] + row[1] + row[2];
}

int main() {
  const float values[2][3] = {{1, 2, 3}, {-3, 40, 5}};
  float* memory = nullptr;
  if (cudaMalloc(&memory, 8 * sizeof(float)) != cudaSuccess) {
    std::puts("There is no GPU here, so the kernel was only compiled. This dump is from the host:");
    [[debug_print(values)]];
    return 0;
  }
  cudaMemset(memory, 0, 2 * sizeof(float));
  cudaMemcpy(memory + 2, values, sizeof values, cudaMemcpyHostToDevice);
  row_sums<<<1, dim3(3, 2)>>>(memory, memory + 2);
  return cudaDeviceSynchronize();
}

// CHECK: name=sums, {{.*}} init, kernel=row_sums, launch=0
// CHECK-NEXT: [0.0000, 0.0000]
// CHECK-NEXT: name=tile, {{.*}} shape=(2, 3), stride=(3, 1), dtype=f32, space=shared, at=demo.cu:9 sync, block=(0, 0, 0), thread=(0, 0, 0)
// CHECK-NEXT: {{\[\[}} 1.0000, 2.0000, 3.0000],
// CHECK-NEXT: [-3.0000, 40.0000, 5.0000]]
// CHECK-NEXT: row[0] + row[1] = 3.0000 (demo.cu:13, block=(0, 0, 0), thread=(0, 0, 0))
// CHECK-NEXT: name=sums, {{.*}} exit, kernel=row_sums, launch=0
// CHECK-NEXT: [ 6.0000, 42.0000]

// HOST: There is no GPU here
// HOST-NEXT: name=values, {{.*}} space=host
// HOST-NEXT: {{\[\[}} 1.0000, 2.0000, 3.0000],

// RUN: %plain_cuda %cubin %s -o %t.plain
// RUN: %same_code %t %t.plain

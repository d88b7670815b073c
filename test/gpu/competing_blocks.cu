// Many large blocks compete to gather, between a tile's barriers and two tensor parameters.
// REQUIRES: hopper
// REDEFINE: %{sm} = 90a
// RUN: %cuda %s -o %t
// GPU: env DEBUG_PRINT_FORMAT=stats timeout 60 %t > %t.out 2>&1
// GPU: FileCheck %s < %t.out --implicit-check-not=debug_print:
// GPU: grep -A1 'name=sum, .*shape=(32, 32).* block=(0, 0, 0)' %t.out > %t.sums
// GPU: grep -c 'count=1024, min=0.0000, max=0.0000' %t.sums | FileCheck %s --check-prefix=EACH
// GPU: grep -c 'count=1024, min=640.0000, max=640.0000' %t.sums | FileCheck %s --check-prefix=EACH
// EACH: {{^}}100{{$}}
#include "gpu_test.h"

constexpr int width = 32;

__global__ void multiply(float* c, [[debug_print::shape(depth, depth)]] const float* a,
                         [[debug_print::shape(depth, columns)]] const float* b, int depth,
                         int columns) {
  const unsigned row = (blockIdx.y * width) + threadIdx.y;
  const unsigned column = (blockIdx.x * width) + threadIdx.x;
  [[debug_print::coords(threadIdx.y, threadIdx.x)]] float sum = 0;
  for (int first = 0; first < depth; first += width) {
    [[debug_print]] __shared__ float a_tile[width][width];
    __shared__ float b_tile[width][width];
    a_tile[threadIdx.y][threadIdx.x] = a[(row * depth) + first + threadIdx.x];
    b_tile[threadIdx.y][threadIdx.x] = b[((first + threadIdx.y) * columns) + column];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < width; ++k)
      sum += a_tile[threadIdx.y][k] * b_tile[k][threadIdx.x];
    __syncthreads();
  }
  c[(row * columns) + column] = sum;
}

int main() {
  constexpr size_t depth = 320;
  constexpr size_t columns = 640;
  const float* a = to_device(std::vector<float>(depth * depth, 1));
  const float* b = to_device(std::vector<float>(depth * columns, 2));
  float* c = ramp<float>(depth * columns);
  for (int launch = 0; launch < 100; ++launch)
    multiply<<<dim3(columns / width, depth / width), dim3(width, width)>>>(c, a, b, depth, columns);
  // CHECK: done: launches
  // CHECK-NEXT: right: 1
  finish("launches");
  std::printf("right: %d\n",
              int{to_host(c, depth * columns) == std::vector<float>(depth * columns, 640)});
}

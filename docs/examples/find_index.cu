// Walk-through: a GEMM that takes the wrong row length for B, which shows only if n differs from k.
// RUN: %cuda %s -o %t.good -DROW_LENGTH=n
// RUN: %cuda %s -o %t.bad -DROW_LENGTH=k
// GPU: env DEBUG_PRINT_TRACE=%t.good.trace %t.good
// GPU: env DEBUG_PRINT_TRACE=%t.bad.trace %t.bad
// GPU: not debug-print diff %t.good.trace %t.bad.trace | FileCheck %s
// GPU: debug-print summary %t.bad.trace | FileCheck %s --check-prefix=SUMMARY
// GPU: env DEBUG_PRINT_TRACE=%t.again.trace %t.good
// GPU: debug-print diff %t.good.trace %t.again.trace
#include "example.h"

#ifndef ROW_LENGTH
#define ROW_LENGTH k
#endif

__global__ void gemm([[debug_print::shape(m, n)]] float* c, const float* a, const float* b, int m,
                     int n, int k) {
  [[debug_print]] __shared__ float a_tile[16][16];
  [[debug_print]] __shared__ float b_tile[16][16];
  const unsigned row = blockIdx.y * 16 + threadIdx.y;
  const unsigned column = blockIdx.x * 16 + threadIdx.x;
  float sum = 0;
  for (int k0 = 0; k0 < k; k0 += 16) {
    a_tile[threadIdx.y][threadIdx.x] = a[row * k + k0 + threadIdx.x];
    b_tile[threadIdx.y][threadIdx.x] = b[(k0 + threadIdx.y) * ROW_LENGTH + column];
    __syncthreads();
    for (int i = 0; i < 16; ++i)
      sum += a_tile[threadIdx.y][i] * b_tile[i][threadIdx.x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

int main() {
  constexpr size_t m = 64;
  constexpr size_t n = 128;
  constexpr size_t k = 64;
  gemm<<<dim3(n / 16, m / 16), dim3(16, 16)>>>(ramp<float>(m * n),
                                               to_device(random_values(m * k, 1)),
                                               to_device(random_values(k * n, 2)), m, n, k);
  finish("gemm");
}

// CHECK: first divergence: b_tile at find_index.cu:19 sync, block=(0, 0, 0), thread=(0, 0, 0), kernel=gemm, launch=0, pass=0
// CHECK-NEXT: index: [1, 0], the first of 240 that differ among 256

// SUMMARY: T0 c f32 (64, 128) 32768 output
// SUMMARY: L0 gemm 0 (8, 4, 1) (16, 16, 1)

// RUN: %plain_cuda %cubin %s -o %t.plain -DROW_LENGTH=n
// RUN: %same_code %t.good %t.plain

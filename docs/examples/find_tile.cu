// Walk-through: column sums whose bound is off by one, which leaves a stale row in the last tile.
// RUN: %cuda %s -o %t
// GPU: env DEBUG_PRINT=0 %t | FileCheck %s --check-prefix=SYMPTOM
// GPU: env DEBUG_PRINT_BLOCK='(1000,0,0)' DEBUG_PRINT_HIT=127 DEBUG_PRINT_SLICE=-3:,:4 %t \
// GPU:   | FileCheck %s --implicit-check-not=name=
#include "example.h"

constexpr unsigned size = 2048;

// Each block sums 16 columns, a tile of 16 rows at a time.
__global__ void column_sums(int* sums, const int* in, unsigned width) {
  [[debug_print]] __shared__ int tile[16][16];
  const unsigned column = blockIdx.x * 16 + threadIdx.x;
  int sum = 0;
  for (unsigned top = 0; top < size; top += 16) {
    if (const unsigned row = top + threadIdx.y; row < size - 1)
      tile[threadIdx.y][threadIdx.x] = in[row * width + column];
    __syncthreads();
    for (int i = 0; i < 16; ++i)
      sum += tile[i][threadIdx.x];
    __syncthreads();
  }
  sums[column] = sum;
}

int main() {
  constexpr size_t width = 16384;
  std::vector<int> in(size * width);
  for (size_t i = 0; i < in.size(); ++i)
    in[i] = static_cast<int>(i / width);
  int* sums = ramp<int>(width);
  column_sums<<<width / 16, dim3(16, 16)>>>(sums, to_device(in), width);
  std::printf("column 16000 sums to %d, not %u\n", to_host(sums, width)[16000],
              size * (size - 1) / 2);
}

// SYMPTOM: column 16000 sums to 2096112, not 2096128

// CHECK: name=tile, {{.*}} slice=[13:16, 0:4], {{.*}} sync, block=(1000, 0, 0), thread=(0, 0, 0)
// CHECK-NEXT: {{\[\[}}2045, 2045, 2045, 2045],
// CHECK-NEXT: [2046, 2046, 2046, 2046],
// CHECK-NEXT: [2031, 2031, 2031, 2031]]
// CHECK-NEXT: name=tile,

// RUN: %plain_cuda %cubin %s -o %t.plain
// RUN: %same_code %t %t.plain

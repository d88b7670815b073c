// A tiled GEMM with 1024 threads a block: a shared tile at each barrier, and the accumulator.
// RUN: %cuda %s -o %t
// RUN: %plain_cuda %s -o %t.plain
// RUN: %same_code %t %t.plain
// GPU: %python %source/test/support/compare_dumps.py %t %t.plain
#include "example.h"

constexpr int tile = 32;

__global__ void gemm([[debug_print::shape(n, n), debug_print::at(exit)]] float* c, const float* a,
                     const float* b, int n) {
  [[debug_print]] __shared__ float a_tile[tile][tile];
  __shared__ float b_tile[tile][tile];
  const unsigned row = blockIdx.y * tile + threadIdx.y;
  const unsigned column = blockIdx.x * tile + threadIdx.x;
  [[debug_print("accumulator")]] float sum = 0;
  for (int k0 = 0; k0 < n; k0 += tile) {
    a_tile[threadIdx.y][threadIdx.x] = a[row * n + k0 + threadIdx.x];
    b_tile[threadIdx.y][threadIdx.x] = b[(k0 + threadIdx.y) * n + column];
    __syncthreads();
    for (int k = 0; k < tile; ++k)
      sum += a_tile[threadIdx.y][k] * b_tile[k][threadIdx.x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

int main() {
  constexpr int n = 128;
  constexpr size_t count = size_t{n} * n;
  const std::vector<float> a = random_values(count, 1);
  const std::vector<float> b = random_values(count, 2);
  float* c = ramp<float>(count);
  gemm<<<dim3(n / tile, n / tile), dim3(tile, tile)>>>(c, to_device(a), to_device(b), n);
  finish("gemm");
  print_fingerprint(to_host(c, count));

  const auto product = [&](int row, int column) {
    double sum = 0;
    for (int k = 0; k < n; ++k)
      sum += double{a[row * n + k]} * b[k * n + column];
    return sum;
  };
  for (int barrier = 0; barrier < 2 * n / tile; ++barrier)
    reference("a_tile", tile, tile,
              [&](int i, int j) { return a[i * n + barrier / 2 * tile + j]; });
  reference("accumulator", 1, 1, [](int, int) { return 0; });
  reference("accumulator", 1, 1, product);
  reference("c", n, n, product);
}

// A warp-specialised GEMM in raw PTX: one warpgroup feeds TMA, and another runs wgmma. Each stage of
// the tile prints as it arrives, then its barrier's phase, and at the end the accumulator's matrix.
// REQUIRES: hopper, clang || nvcc
// REDEFINE: %{sm} = 90a
// RUN: %cuda %s -o %t 2>&1 | FileCheck %s --allow-empty
// RUN: %plain_cuda %s -o %t.plain
// RUN: %same_code %t %t.plain
// GPU: %python %source/test/support/compare_dumps.py %t %t.plain memcheck
// CHECK-NOT: {{C75[0-9][0-9]|warning}}
#include "example.h"
#include "hopper_ptx.h"

constexpr int rows = 128;
constexpr int columns = 32;
constexpr int depth = 256;
constexpr int stages = 2;

// C = A * transposed B, in tiles of 64 x 16.
__global__ void __launch_bounds__(256, 1)
    gemm(float* c, const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b) {
  [[debug_print::swizzle(128)]] alignas(1024) __shared__ half a_tile[stages][64][64];
  alignas(1024) __shared__ half b_tile[stages][16][64];
  __shared__ uint64_t full[stages];
  __shared__ uint64_t empty[stages];
  if (threadIdx.x < stages) {
    init_barrier(full[threadIdx.x], 1);
    init_barrier(empty[threadIdx.x], 128);
  }
  __syncthreads();

  if (threadIdx.x < 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
    for (int step = 0; threadIdx.x == 0 && step < depth / 64; ++step) {
      const int stage = step % stages;
      wait(empty[stage], (step / stages + 1) % 2);
      expect_bytes(full[stage], sizeof a_tile[0] + sizeof b_tile[0]);
      load_tile(a_tile[stage], a, blockIdx.y * 64, step * 64, full[stage]);
      load_tile(b_tile[stage], b, blockIdx.x * 16, step * 64, full[stage]);
    }
  } else {
    [[debug_print::fragment(wgmma_d), debug_print::at(exit)]] float sums[8] = {};
    for (int step = 0; step < depth / 64; ++step) {
      const int stage = step % stages;
      wait(full[stage], step / stages % 2);
      [[debug_print("full", full[stage])]];
      multiply(sums, a_tile[stage], b_tile[stage]);
      arrive(empty[stage]);
    }
    const unsigned thread = threadIdx.x % 128;
    const unsigned row = (blockIdx.y * 64) + (thread / 32 * 16) + (thread % 32 / 4);
    const unsigned column = (blockIdx.x * 16) + (thread % 4 * 2);
    for (unsigned i = 0; i < 8; ++i)
      c[((row + (i / 2 % 2 * 8)) * columns) + column + (i / 4 * 8) + (i % 2)] = sums[i];
  }
}

int main() {
  const std::vector<half> a = random_values<half>(size_t{rows} * depth, 1);
  const std::vector<half> b = random_values<half>(size_t{columns} * depth, 2);
  float* c = ramp<float>(size_t{rows} * columns);
  gemm<<<dim3(columns / 16, rows / 64), 256>>>(c, map_tiles(to_device(a), rows, depth, 64),
                                               map_tiles(to_device(b), columns, depth, 16));
  finish("gemm");
  const std::vector<float> result = to_host(c, size_t{rows} * columns);
  print_fingerprint(result);

  const auto product = [&](int row, int column) {
    double sum = 0;
    for (int k = 0; k < depth; ++k)
      sum += double{float(a[row * depth + k])} * float(b[column * depth + k]);
    return sum;
  };
  for (int i = 0; i < rows * columns; ++i)
    if (std::abs(result[i] - product(i / columns, i % columns)) > 1e-3)
      return 1;
  for (int step = 0; step < depth / 64; ++step) {
    reference(step % stages == 0 ? "a_tile[0]" : "a_tile[1]", 64, 64,
              [&](int i, int k) { return float(a[i * depth + step * 64 + k]); });
    reference("full", 1, 1, [&](int, int) { return (step / stages + 1) % 2; });
  }
  reference("sums", 64, 16, product);
}

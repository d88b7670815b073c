// A warp-specialised ThunderKittens GEMM. Its types need no attribute: the parameter's global layouts
// print around the launch, each stage of a tile as it arrives, and the accumulator as its matrix.
// REQUIRES: hopper, kittens, nvcc, slow
// REDEFINE: %{sm} = 90a
// REDEFINE: %{standard} = 20
// RUN: %cuda %kittens %s -o %t 2>&1 | FileCheck %s --allow-empty
// RUN: %plain_cuda %kittens %s -o %t.plain
// RUN: %same_code %t %t.plain
// GPU: %python %source/test/support/compare_dumps.py %t %t.plain memcheck
// CHECK-NOT: {{C75[0-9][0-9]}}
#include "example.h"

#include <kittens.cuh>

namespace tk = kittens;
using tile = tk::st_bf<64, 64>;
constexpr int depth = 256;
constexpr int stages = 2;

struct operands {
  tk::gl<tk::bf16, 1, 1, -1, -1, tile> a, b;
  tk::gl<float, 1, 1, 64, 64> c;
};

__global__ void __launch_bounds__(256, 1)
    gemm([[debug_print::at(exit)]] const __grid_constant__ operands g) {
  extern __shared__ int memory[];
  tk::tma_swizzle_allocator allocator(memory);
  [[debug_print]] tile(&a_tile)[stages] = allocator.allocate<tile, stages>();
  tile(&b_tile)[stages] = allocator.allocate<tile, stages>();
  __shared__ tk::semaphore full[stages];
  __shared__ tk::semaphore empty[stages];
  if (threadIdx.x < stages) {
    tk::init_semaphore(full[threadIdx.x], 0, 1);
    tk::init_semaphore(empty[threadIdx.x], 128, 0);
  }
  __syncthreads();

  if (tk::warpgroup::groupid() == 0) {
    tk::warpgroup::producer_registers();
    for (int step = 0; threadIdx.x == 0 && step < depth / 64; ++step) {
      const int stage = step % stages;
      tk::wait(empty[stage], (step / stages + 1) % 2);
      tk::tma::expect_bytes(full[stage], 2 * sizeof(tile));
      tk::tma::load_async(a_tile[stage], g.a, {0, step}, full[stage]);
      tk::tma::load_async(b_tile[stage], g.b, {step, 0}, full[stage]);
    }
  } else {
    [[debug_print::gather(warpgroup)]] tk::rt_fl<16, 64> sums;
    tk::warp::zero(sums);
    for (int step = 0; step < depth / 64; ++step) {
      const int stage = step % stages;
      tk::wait(full[stage], step / stages % 2);
      [[debug_print("full", full[stage])]];
      tk::warpgroup::mma_AB(sums, a_tile[stage], b_tile[stage]);
      tk::warpgroup::mma_async_wait();
      tk::arrive(empty[stage]);
    }
    tk::warpgroup::store(g.c, sums, {0, 0});
  }
}

int main() {
  const std::vector<tk::bf16> a = random_values<tk::bf16>(size_t{64} * depth, 1);
  const std::vector<tk::bf16> b = random_values<tk::bf16>(size_t{depth} * 64, 2);
  float* c = ramp<float>(size_t{64} * 64);
  gemm<<<1, 256, (2 * stages * sizeof(tile)) + 1024>>>({{to_device(a), nullptr, nullptr, 64, depth},
                                                        {to_device(b), nullptr, nullptr, depth, 64},
                                                        {c, nullptr, nullptr, nullptr, nullptr}});
  finish("gemm");
  const std::vector<float> stored = to_host(c, size_t{64} * 64);
  print_fingerprint(stored);

  for (int i = 0; i < 64 * 64; ++i) {
    double sum = 0;
    for (int k = 0; k < depth; ++k)
      sum += double{float(a[i / 64 * depth + k])} * float(b[k * 64 + i % 64]);
    if (std::abs(stored[i] - sum) > 1e-3)
      return 1;
  }
  for (int step = 0; step < depth / 64; ++step) {
    reference(step % stages == 0 ? "a_tile[0]" : "a_tile[1]", 64, 64,
              [&](int i, int k) { return float(a[i * depth + step * 64 + k]); });
    reference("full", 1, 1, [&](int, int) { return (step / stages + 1) % 2; });
  }
  reference("sums", 64, 64, [&](int i, int j) { return stored[i * 64 + j]; });
  reference("g", 0, 0, {});
  reference("g.a", 64, depth, [&](int i, int k) { return float(a[i * depth + k]); });
  reference("g.b", depth, 64, [&](int k, int j) { return float(b[k * 64 + j]); });
  reference("g.c", 64, 64, [&](int i, int j) { return stored[i * 64 + j]; });
}

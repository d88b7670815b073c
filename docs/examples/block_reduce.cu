// A CUB block reduction: one chosen thread's items, and the sum.
// RUN: %cuda %s -o %t
// RUN: %plain_cuda %s -o %t.plain
// RUN: %same_code %t %t.plain
// GPU: %python %source/test/support/compare_dumps.py %t %t.plain
#include "example.h"

#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>

constexpr int threads = 128;
constexpr int per_thread = 4;

__global__ void block_sums(float* sums, const float* in) {
  using reduce = cub::BlockReduce<float, threads>;
  __shared__ reduce::TempStorage storage;
  [[debug_print::when(blockIdx.x == 2 && threadIdx.x == 77)]] float items[per_thread];
  cub::LoadDirectBlocked(static_cast<int>(threadIdx.x),
                         in + size_t{blockIdx.x} * threads * per_thread, items);
  [[debug_print]] const float sum = reduce(storage).Sum(items);
  if (threadIdx.x == 0)
    sums[blockIdx.x] = sum;
}

int main() {
  constexpr size_t blocks = 64;
  const std::vector<float> in = random_values(blocks * threads * per_thread, 4);
  float* sums = ramp<float>(blocks);
  block_sums<<<blocks, threads>>>(sums, to_device(in));
  finish("reduction");
  print_fingerprint(to_host(sums, blocks));

  reference("items", 1, per_thread,
            [&](int, int i) { return in[(2 * threads + 77) * per_thread + i]; });
  reference("sum", 1, 1, [&](int, int) {
    return std::accumulate(&in[0], &in[size_t{threads} * per_thread], 0.0);
  });
}

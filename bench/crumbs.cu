// What a breadcrumb costs a warp. usage: crumbs BLOCKS
#include "bench.h"

// The first warp of block 0 comes once, and so the others' records are never wanted.
__global__ void sites(unsigned* out, int passes) {
  unsigned state = threadIdx.x;
  for (int i = blockIdx.x == 0 && threadIdx.x < 32 ? passes - 1 : 0; i < passes; ++i) {
    state = (state * 1664525) + 1013904223;
    [[debug_print(state)]];
  }
  out[threadIdx.x] = state;
}

__global__ void waits(unsigned* out, int passes) {
  unsigned state = threadIdx.x;
  for (int i = 0; i < passes; ++i) {
    state = (state * 1664525) + 1013904223;
    __syncthreads();
  }
  out[threadIdx.x] = state;
}

int main(int /*argc*/, char** argv) {
  const int blocks = std::stoi(argv[1]);
  const int passes = blocks == 1 ? 20000 : 1000;
  auto* out = ramp<unsigned>(64);
  report("site", stream_seconds(5, [&] { sites<<<blocks, 64>>>(out, passes); }) / passes);
  report("wait", stream_seconds(5, [&] { waits<<<blocks, 64>>>(out, passes); }) / passes);
}

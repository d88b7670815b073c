// Gathered fragments, and barriers of several kinds.
// RUN: %cuda %s -o %t
// GPU: %t | FileCheck %s --implicit-check-not=name=
// GPU: compute-sanitizer --tool=racecheck --error-exitcode=1 %t
// GPU: env DEBUG_PRINT_NAME=placed DEBUG_PRINT_OWNERS=1 %t | FileCheck %s --check-prefix=OWNERS
#include "gpu_test.h"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

// The accumulator of a 16 x 8 mma.sync, holding 8 * row + column.
__global__ void accumulator() {
  const int lane = static_cast<int>(threadIdx.x % 32);
  int places[4][2];
  int values[4];
  for (int i = 0; i < 4; ++i) {
    places[i][0] = lane / 4 + 8 * (i / 2);
    places[i][1] = lane % 4 * 2 + i % 2;
    values[i] = 8 * places[i][0] + places[i][1];
  }
  [[debug_print::gather(warp), debug_print::coords(places), debug_print("placed", values)]];
  // CHECK: name=placed, addr=none, shape=(16, 8), {{.*}} gather=warp
  // CHECK-NEXT: {{\[\[}} 0, 1, 2, 3, 4, 5, 6, 7],
  // CHECK: [120, 121, 122, 123, 124, 125, 126, 127]]
  // OWNERS: {{\[\[}} T0:0, T0:1, T1:2, T1:3,
  // OWNERS: T31:126, T31:127]]
  if (lane != 1)
    [[debug_print::gather(warp), debug_print("by lane", values)]];
  // CHECK-NEXT: name=by lane, addr=none, shape=(32, 4), {{.*}} axis0=lane,
  // CHECK-NEXT: {{\[\[}} 0, 1, 64, 65],
  // CHECK-NEXT: [ _, _, _, _],
  // CHECK-NEXT: [ 4, 5, 68, 69],
  // CHECK: [ 62, 63, 126, 127]]
}

__global__ void one_value_each() {
  const unsigned row = threadIdx.x / 20;
  const unsigned column = threadIdx.x % 20;
  for (unsigned pass = 0; pass < 2; ++pass)
    [[debug_print::gather(block), debug_print::coords(row + 10, column),
      debug_print(threadIdx.x + pass)]];
  // CHECK-NEXT: name=threadIdx.x + pass, addr=none, shape=(2, 20), {{.*}} origin=(10, 0),
  // CHECK-NEXT: {{\[\[}} 0, 1, {{.*}} 19],
  // CHECK-NEXT: [20, 21, {{.*}} 39]]
  // CHECK-NEXT: name=threadIdx.x + pass,
  // CHECK-NEXT: {{\[\[}} 1, 2, {{.*}} 20],
  // CHECK-NEXT: [21, 22, {{.*}} 40]]
}

// The last warp writes the tile, and would overwrite it at once if it were not held back.
__global__ void overwritten(int* out) {
  [[debug_print]] __shared__ int tile[3];
  const cg::thread_block block = cg::this_thread_block();
  const unsigned writer = threadIdx.x - 253;
  int votes = 0;
  for (int pass = 0; pass < 2; ++pass) {
    if (writer < 3)
      tile[writer] = 10 * pass + static_cast<int>(writer);
    cg::tiled_partition<32>(block).sync();
    votes += __syncthreads_count(writer < 3);
    if (writer < 3)
      tile[writer] = -1;
    block.sync();
  }
  if (threadIdx.x == 0)
    *out = votes;
  // CHECK-NEXT: name=tile, {{.*}} sync
  // CHECK-NEXT: [0, 1, 2]
  // CHECK-NEXT: name=tile,
  // CHECK-NEXT: [-1, -1, -1]
  // CHECK-NEXT: name=tile,
  // CHECK-NEXT: [10, 11, 12]
  // CHECK-NEXT: name=tile,
  // CHECK-NEXT: [-1, -1, -1]
  // CHECK-NEXT: votes 6
}

// A barrier for the whole block here would hang, since the second warp waits at a named one.
__global__ void warp_level() {
  if (threadIdx.x < 32) {
    [[debug_print]] __shared__ int own[1];
    if (threadIdx.x == 0)
      own[0] = 7;
    cg::sync(cg::tiled_partition<32>(cg::this_thread_block()));
  }
  asm volatile("barrier.sync 1, 64;");
  // CHECK-NEXT: name=own, {{.*}} exit
  // CHECK-NEXT: [7]
  // CHECK-NEXT: done: warp level
}

int main() {
  accumulator<<<4, 64>>>();
  one_value_each<<<3, 40>>>();
  int* out = ramp<int>(1);
  overwritten<<<1, 256>>>(out);
  std::printf("votes %d\n", to_host(out, 1)[0]);
  warp_level<<<1, 64>>>();
  finish("warp level");
}

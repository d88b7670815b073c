// A stage is dumped by the thread that releases it, and so before it is refilled, even where other
// warps reach the site first.
// REQUIRES: hopper
// REDEFINE: %{sm} = 90a
// RUN: %cuda %s -o %t
// GPU: env DEBUG_PRINT_FORMAT=stats timeout 60 %t 2>&1 | FileCheck %s -DBLOCK=0 --implicit-check-not=block=
// GPU: env DEBUG_PRINT_FORMAT=stats DEBUG_PRINT_BLOCK=5 DEBUG_PRINT_LIMIT=6 timeout 60 %t 2>&1 | FileCheck %s -DBLOCK=5 --implicit-check-not=block=
#include "gpu_test.h"

constexpr int stage_words = 4096;
constexpr int steps = 6;

struct barrier {
  unsigned long long state;

  __device__ unsigned address() { return static_cast<unsigned>(__cvta_generic_to_shared(&state)); }
  __device__ void init() { asm volatile("mbarrier.init.shared.b64 [%0], 1;" : : "r"(address())); }
  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" : : "r"(address()) : "memory");
  }
  __device__ void wait(int parity) {
    unsigned done = 0;
    for (const long long start = clock64(); done == 0 && clock64() - start < 4000000000;)
      asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2;"
                   " selp.u32 %0, 1, 0, p; }"
                   : "=r"(done)
                   : "r"(address()), "r"(parity)
                   : "memory");
  }
  __device__ void fill(int* stage, const int* from) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %3;"
                 " cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%1], [%2], %3, [%0];"
                 :
                 : "r"(address()), "r"(static_cast<unsigned>(__cvta_generic_to_shared(stage))),
                   "l"(from), "n"(stage_words * sizeof(int))
                 : "memory");
  }
};

__global__ void __launch_bounds__(256, 2) pipeline(const int* tiles) {
  alignas(128) __shared__ int stages[2][stage_words];
  __shared__ barrier full[2];
  __shared__ barrier empty[2];
  if (threadIdx.x < 2) {
    full[threadIdx.x].init();
    empty[threadIdx.x].init();
  }
  asm volatile("fence.proxy.async;");
  __syncthreads();
  if (threadIdx.x < 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    for (int step = 0; threadIdx.x == 0 && step < steps; ++step) {
      empty[step % 2].wait((step / 2 + 1) % 2);
      full[step % 2].fill(stages[step % 2], tiles + (ptrdiff_t{step} * stage_words));
    }
    return;
  }
  for (int step = 0; step < steps; ++step) {
    full[step % 2].wait(step / 2 % 2);
    // As the wait for a wgmma would.
    asm volatile("bar.sync 1, 128;" : : : "memory");
    if (step == 0 && threadIdx.x < 160)
      spin(1);
    [[debug_print(step)]];
    [[debug_print("stage", stages[step % 2])]];
    if (threadIdx.x % 128 == 0)
      empty[step % 2].arrive();
  }
}

int main() {
  std::vector<int> tiles;
  for (int step = 0; step < steps; ++step)
    tiles.insert(tiles.end(), stage_words, step);
  pipeline<<<8, 256>>>(to_device(tiles));
  // CHECK: step = 0 {{.*}} block=([[BLOCK]], 0, 0), thread=(128, 0, 0)
  // CHECK-NEXT: name=stage, {{.*}} block=([[BLOCK]], 0, 0), thread=(128, 0, 0)
  // CHECK-NEXT: stats: count=4096, min=0, max=0,
  // CHECK-NEXT: step = 1 {{.*}} block=([[BLOCK]], 0, 0), thread=(128, 0, 0)
  // CHECK-NEXT: name=stage, {{.*}} block=([[BLOCK]], 0, 0), thread=(128, 0, 0)
  // CHECK-NEXT: stats: count=4096, min=1, max=1,
  // CHECK-NEXT: step = 2 {{.*}} block=([[BLOCK]], 0, 0), thread=(128, 0, 0)
  // CHECK-NEXT: name=stage, {{.*}} block=([[BLOCK]], 0, 0), thread=(128, 0, 0)
  // CHECK-NEXT: stats: count=4096, min=2, max=2,
  // CHECK-NEXT: step = 3 {{.*}} block=([[BLOCK]], 0, 0), thread=(128, 0, 0)
  // CHECK-NEXT: name=stage, {{.*}} block=([[BLOCK]], 0, 0), thread=(128, 0, 0)
  // CHECK-NEXT: stats: count=4096, min=3, max=3,
  // CHECK-NEXT: step = 4 {{.*}} block=([[BLOCK]], 0, 0), thread=(128, 0, 0)
  // CHECK-NEXT: name=stage, {{.*}} block=([[BLOCK]], 0, 0), thread=(128, 0, 0)
  // CHECK-NEXT: stats: count=4096, min=4, max=4,
  // CHECK-NEXT: step = 5 {{.*}} block=([[BLOCK]], 0, 0), thread=(128, 0, 0)
  // CHECK-NEXT: name=stage, {{.*}} block=([[BLOCK]], 0, 0), thread=(128, 0, 0)
  // CHECK-NEXT: stats: count=4096, min=5, max=5,
  // CHECK-NEXT: done: pipeline
  finish("pipeline");
}

// --add-waits at 24 registers, across a cluster, and through libcu++'s barrier.
// REQUIRES: hopper
// REDEFINE: %{sm} = 90a
// RUN: env DEBUG_PRINT_ADD=added_waits.cu:@waits %cuda %s -o %t
// GPU: env DEBUG_PRINT_HANG=0.3 DEBUG_PRINT_STOP=1 not %t cluster 2>&1 | FileCheck %s --check-prefix=CLUSTER
// GPU: env DEBUG_PRINT_HANG=0.3 %t library 2>&1 | FileCheck %s --check-prefix=LIBRARY
// GPU: %t library 2>&1 | FileCheck %s --check-prefix=PLAIN --implicit-check-not=debug_print
#include "../../docs/examples/hopper_ptx.h"

#include <cuda/barrier>

#include <string_view>

__device__ void arrive_at_block(uint64_t& barrier, uint32_t rank) {
  asm volatile("{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
               " mbarrier.arrive.shared::cluster.b64 _, [remote]; }"
               :
               : "r"(shared_address(&barrier)), "r"(rank)
               : "memory");
}

// Each block of a pair arrives at the other's barrier, and block 3 does so once too seldom.
// CLUSTER: and is stuck; 3 of 4 blocks ended
// CLUSTER: block 1, warps 0-3: added_waits.cu:[[@LINE+14]] waits at wait(ready, 0), pass 0
// CLUSTER-NEXT: it waits for parity 0: phase 0 has 120 of 128 arrivals
__global__ void __launch_bounds__(256, 1) pairs() {
  __shared__ uint64_t ready;
  if (threadIdx.x == 0)
    init_barrier(ready, 128);
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" : : : "memory");
  if (threadIdx.x >= 128) {
    if (blockIdx.y == 0 || blockIdx.x == 0 || threadIdx.x % 16 != 0)
      arrive_at_block(ready, 1 - blockIdx.y);
    spin(20);
    return;
  }
  asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
  wait(ready, 0);
}

// LIBRARY: block 0, warp 2: added_waits.cu:[[@LINE+9]] is past __syncthreads_or(1), pass 0
// LIBRARY-NEXT: block 0, warps 0-1: added_waits.cu:[[@LINE+10]] waits at meeting.arrive_and_wait(), pass 0
// LIBRARY-NEXT: it waits for a phase to end: the barrier has had 64 arrivals, and a phase takes 96
// LIBRARY: done: library
// PLAIN: done: library
__global__ void meet() {
  alignas(8) __shared__ char room[sizeof(cuda::barrier<cuda::thread_scope_block>)];
  auto& meeting = *reinterpret_cast<cuda::barrier<cuda::thread_scope_block>*>(room);
  threadIdx.x == 0 ? init(&meeting, 96) : void();
  if (__syncthreads_or(1) != 0 && threadIdx.x >= 64)
    spin(2500);
  meeting.arrive_and_wait();
}

int main(int /*argc*/, char** argv) {
  if (std::string_view(argv[1]) == "cluster") {
    cudaLaunchAttribute pair{cudaLaunchAttributeClusterDimension, {}, {}};
    pair.val.clusterDim = {1, 2, 1};
    const cudaLaunchConfig_t config{{2, 2}, 256, 0, nullptr, &pair, 1};
    must(cudaLaunchKernelEx(&config, pairs));
  } else {
    meet<<<1, 96>>>();
  }
  finish(argv[1]);
}

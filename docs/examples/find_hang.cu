// Walk-through: a pipeline with no annotation, and four bugs that its argument switches on.
// REQUIRES: hopper
// RUN: env DEBUG_PRINT_ADD='pipeline:@waits;pipeline:index' %cuda %s -o %t
// RUN: %plain_cuda %s -o %t.plain
// RUN: %same_code %t %t.plain
// GPU: debug-print run --hang 1 -- %t none 2>&1 | FileCheck %s --check-prefix=NONE --implicit-check-not=debug_print:
// GPU: not debug-print run --hang 1 --stop -- %t parity 2>&1 | FileCheck %s --check-prefix=PARITY
// GPU: not debug-print run --hang 1 --stop -- %t bytes 2>&1 | FileCheck %s --check-prefix=BYTES
// GPU: not debug-print run --hang 1 --stop -- %t barrier 2>&1 | FileCheck %s --check-prefix=BARRIER
// GPU: not debug-print run --hang 5 --crumbs host -- %t store 2>&1 | FileCheck %s --check-prefix=STORE
// GPU: not debug-print run --hang 5 -- %t store 2>&1 | FileCheck %s --check-prefix=STORE
#include "hopper_ptx.h"

#include <map>
#include <string>

enum class bug { none, parity, bytes, barrier, store };

constexpr int blocks = 64;
constexpr int width = 128;
constexpr int steps = 4;
constexpr int stages = 2;

// It ends the kernel after some seconds, so that a bug cannot hold the GPU.
__device__ void wait_for(uint64_t& barrier, uint32_t parity) {
  uint32_t done = 0;
  for (const long long start = clock64(); done == 0;) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2;"
                 " selp.u32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(shared_address(&barrier)), "r"(parity)
                 : "memory");
    if (clock64() - start > 16000000000)
      __trap();
  }
}

__device__ void fetch(float (&row)[width], const float* from, uint64_t& barrier) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
               " [%0], [%1], %2, [%3];"
               :
               : "r"(shared_address(row)), "l"(from), "n"(sizeof row), "r"(shared_address(&barrier))
               : "memory");
}

__device__ void sync_consumers() { asm volatile("bar.sync 1, 128;" : : : "memory"); }

// Thread 0 fetches rows, and warps 1 to 4 square and reverse them.
__global__ void pipeline(float* out, const float* in, bug planted) {
  alignas(128) __shared__ float rows[stages][width];
  __shared__ float squares[stages][width];
  __shared__ uint64_t full[stages];
  __shared__ uint64_t empty[stages];
  if (threadIdx.x < stages) {
    init_barrier(full[threadIdx.x], 1);
    init_barrier(empty[threadIdx.x], width);
  }
  __syncthreads();
  const int first_row = static_cast<int>(blockIdx.x) * steps;
  const int column = static_cast<int>(threadIdx.x) - 32;
  for (int step = 0; threadIdx.x == 0 && step < steps + stages; ++step) {
    const int stage = step % stages;
    const int parity = (step / stages + (planted == bug::parity ? 0 : 1)) % 2;
    wait_for(empty[stage], parity);
    if (step < steps) {
      expect_bytes(full[stage], planted == bug::bytes ? sizeof rows : sizeof rows[0]);
      fetch(rows[stage], &in[(first_row + step) * width], full[stage]);
    }
  }
  for (int step = 0; column >= 0 && step < steps; ++step) {
    const int stage = step % stages;
    const bool is_odd_one = blockIdx.x == 7 && column >= 96 && step == steps - 1;
    wait_for(full[stage], step / stages % 2);
    squares[stage][column] = rows[stage][column] * rows[stage][column];
    if (!(planted == bug::barrier && is_odd_one))
      sync_consumers();
    const int pitch = planted == bug::store && is_odd_one ? -(1 << 26) : width;
    const int index = ((first_row + step) * pitch) + column;
    out[index] = squares[stage][width - 1 - column];
    arrive(empty[stage]);
  }
}

int main(int /*argc*/, char** argv) {
  const std::map<std::string, bug> bugs{{"none", bug::none},
                                        {"parity", bug::parity},
                                        {"bytes", bug::bytes},
                                        {"barrier", bug::barrier},
                                        {"store", bug::store}};
  constexpr size_t count = size_t{blocks} * steps * width;
  float* out = ramp<float>(count);
  pipeline<<<blocks, 32 + width>>>(out, ramp<float>(count), bugs.at(argv[1]));
  std::printf("the first output is %g\n", to_host(out, count)[0]);
}

// NONE: the first output is 16129

// PARITY: pipeline (launch 0) has run for 1.{{.}} s, and is stuck; 0 of 64 blocks ended
// PARITY-NEXT: blocks 0-63, warp 0, lane 0: find_hang.cu:64 waits at wait_for(empty[stage], parity), pass 0, stage = 0, parity = 0
// PARITY-NEXT: it waits for parity 0: phase 0 has 0 of 128 arrivals
// PARITY: blocks 0-63, warps 1-4: find_hang.cu:73 waits at wait_for(full[stage], step / stages % 2), pass 0, stage = 0, step = 0
// PARITY-NEXT: it waits for parity 0: phase 0 has 0 of 1 arrival
// PARITY-NEXT: stopped by DEBUG_PRINT_STOP

// BYTES: warps 1-4: find_hang.cu:73 waits at wait_for(full[stage], {{.*}}, pass 0,
// BYTES-NEXT: it waits for parity 0: phase 0 has its 1 arrival, but not the 1024 bytes that it expects

// BARRIER: and is stuck; 63 of 64 blocks ended
// BARRIER-DAG: block 7, warp 4: has ended
// BARRIER-DAG: phase 1 has 32 of 128 arrivals
// BARRIER: block 7, warps 1-3: find_hang.cu:76 waits at sync_consumers(), pass 3

// STORE: pipeline (launch 0) was running when the GPU failed with CUDA_ERROR_ILLEGAL_ADDRESS
// STORE: block 7, warp 4: find_hang.cu:78 index init, pass 3, index = -2080374688

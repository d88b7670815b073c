// Barriers' phases, dumps at waits, and types that are gathered or read from tensor memory.
// REQUIRES: hopper
// RUN: %cuda %s -o %t
// GPU: env DEBUG_PRINT_FORMAT=compact timeout 60 %t | %python %S/Inputs/positions.py | FileCheck %s
// GPU: timeout 60 %t | FileCheck %s --check-prefix=SPACE
#include "gpu_test.h"

#include <cuda/barrier>
#include <debug_print/debug_print.h>

#include <cstdint>

__device__ void named_barrier(int threads) {
  asm volatile("bar.sync 1, %0;" : : "r"(threads) : "memory");
}

__device__ void block_barrier() { __syncthreads(); }

struct storage {
  uint64_t full[2];
  uint64_t count;
};

__global__ void phases(const int* data) {
  __shared__ uint64_t raw;
  const auto address = static_cast<uint32_t>(__cvta_generic_to_shared(&raw));
  asm volatile("mbarrier.init.shared.b64 [%0], 1;" : : "r"(address) : "memory");
  for (int i = 0; i < 3; ++i) {
    [[debug_print(raw)]];
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" : : "r"(address) : "memory");
  }
  // CHECK: raw = {phase=0}
  // CHECK-NEXT: raw = {phase=1}
  // CHECK-NEXT: raw = {phase=0}
  __shared__ storage both;
  both.count = 5;
  asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.init.shared.b64 [%1], 1;"
               " mbarrier.arrive.shared.b64 _, [%1];"
               :
               : "l"(__cvta_generic_to_shared(&both.full[0])),
                 "l"(__cvta_generic_to_shared(&both.full[1]))
               : "memory");
  [[debug_print(both)]];
  // CHECK-NEXT: both = {full=[{phase=0}, {phase=1}], count=5}
  [[debug_print::dtype(mbarrier), debug_print::shape(1), debug_print(data)]];
  // CHECK-NEXT: name=data, {{.*}}not read: only the block that has a barrier

  [[debug_print]] alignas(16) __shared__ int tile[4];
  alignas(8) __shared__ char room[8];
  auto& ready = *reinterpret_cast<cuda::barrier<cuda::thread_scope_block>*>(room);
  init(&ready, 1);
  block_barrier();
  cuda::memcpy_async(tile, data, cuda::aligned_size_t<16>(sizeof tile), ready);
  ready.arrive_and_wait();
  [[debug_print(ready)]];
  // CHECK-NEXT: tile (4) from 0
  // CHECK-NEXT: ready = {phase=1}
}

__global__ void asked_for() {
  [[debug_print::at(wait)]] int passed = 0;
  for (; passed < 2; ++passed)
    named_barrier(64);
  // CHECK-NEXT: passed = 0
  // CHECK-NEXT: passed = 1
}

// Thread 0 leaves at once, long before the other warps have written.
__global__ void first_leaves() {
  [[debug_print]] __shared__ int tile[64];
  if (threadIdx.x < 32)
    return;
  spin(1);
  tile[threadIdx.x - 32] = static_cast<int>(threadIdx.x);
  named_barrier(64);
  // CHECK-NEXT: tile (64) may be torn from 32
}

__global__ void wrapped() {
  [[debug_print]] __shared__ int tile[64];
  tile[threadIdx.x] = static_cast<int>(threadIdx.x);
  block_barrier();
  tile[threadIdx.x] = -1;
  // CHECK-NEXT: tile (64) from 0
}

// The branches meet at different barriers, so one more in either would hang.
__global__ void two_places() {
  [[debug_print::at(sync)]] __shared__ int tile[64];
  tile[threadIdx.x] = static_cast<int>(threadIdx.x);
  if (threadIdx.x < 32) {
    __syncthreads();
  } else {
    asm volatile("barrier.sync 0;" : : : "memory");
    spin(1);
  }
  // CHECK-NEXT: tile (64) may be torn from 0
}

// Each lane holds every 32nd element of a vector of 40.
struct spread {
  int values[2];
};

template <> struct debug_print::tensor_traits<spread> {
  static constexpr storage kept = storage::registers;
  static constexpr gather_scope gathered = gather_scope::warp;
  static constexpr bool nests_in_kernels = true;
  DEBUG_PRINT_HOST_DEVICE static auto view(const spread& s) { return strided(s.values, dims(2)); }
  DEBUG_PRINT_HOST_DEVICE static dims<1> place(int lane, int value) {
    return dims(value * 32 + lane < 40 ? value * 32 + lane : -1);
  }
};

struct state {
  int step;
  spread rows[2];
};

__global__ void own_type() {
  const auto first = static_cast<int>((threadIdx.x / 32 * 80) + (threadIdx.x % 32));
  const state held{7, {{{first, first + 32}}, {{first + 40, first + 72}}}};
  [[debug_print(held)]];
  // CHECK-NEXT: held = {step=7, rows=<tensor>}
  // CHECK-NEXT: held.rows (2, 40) from 0
  [[debug_print::gather(block), debug_print(held.rows)]];
  // CHECK-NEXT: held.rows (2, 2, 40) from 0
}

// Stands in for tcgen05.ld, and holds it to its rules: a whole warp, and that warp's own lanes.
struct fake_tensor_memory {
  __device__ static uint32_t load(uint32_t address) {
    if (__activemask() != ~0U || address >> 16 != threadIdx.x % 128 / 32 * 32)
      __trap();
    const uint32_t lane = threadIdx.x % 128;
    return lane % 32 < 16 ? 0 : (lane / 32 * 16 + lane % 16) * 8 + (address & 0xffff) - 32;
  }
};

struct accumulator {
  uint32_t address;
};

template <> struct debug_print::tensor_traits<accumulator> {
  DEBUG_PRINT_HOST_DEVICE static auto view(const accumulator& a) {
    return in_tensor_memory<int, 8, fake_tensor_memory>(a.address, dims(64, 8), [](dims<2> i) {
      return tensor_traits<tensor_memory<int, 64, 8>>::locate(i);
    });
  }
};

__global__ void in_tensor_memory() {
  const accumulator sums{(16 << 16) + 32};
  [[debug_print::when(threadIdx.x >= 128), debug_print(sums)]];
  // CHECK-NEXT: sums (64, 8) from 0
  // SPACE: name=sums, addr=none, shape=(64, 8), {{.*}} space=tensor,
  __syncthreads();
  [[debug_print::when(threadIdx.x < 3), debug_print(sums)]];
  // CHECK-NEXT: name=sums, {{.*}} not read: tensor memory is read only by whole warps
  // CHECK-NEXT: done: waits
}

int main() {
  phases<<<1, 1>>>(ramp<int>(4));
  asked_for<<<1, 64>>>();
  first_leaves<<<1, 96>>>();
  wrapped<<<1, 64>>>();
  two_places<<<1, 64>>>();
  own_type<<<1, 64>>>();
  in_tensor_memory<<<1, 256>>>();
  finish("waits");
}

// The registers of mma.sync and wgmma as their matrices. They start from arbitrary values, and the
// product that the hardware computes must be that of the matrices that were shown.
// REQUIRES: hopper
// REDEFINE: %{sm} = 90a
// RUN: %cuda %s -o %t
// GPU: env DEBUG_PRINT_FORMAT=compact %t | %python %S/Inputs/products.py | FileCheck %s
// GPU: env DEBUG_PRINT_NAME=d DEBUG_PRINT_OWNERS=1 %t | FileCheck %s --check-prefix=OWNERS
// GPU: env DEBUG_PRINT_NAME=d DEBUG_PRINT_TRIGGER='abs>0' %t 2>&1 | FileCheck %s --check-prefix=TRIGGER
#include "gpu_test.h"

#include <cuda_fp16.h>

#include <cstdint>

__device__ int arbitrary(unsigned i) {
  return static_cast<int>(((threadIdx.x * 64 + i) * 2654435761U >> 20) % 15) - 7;
}

__device__ uint32_t two_halves(unsigned i) {
  return __half_as_ushort(__int2half_rn(arbitrary(2 * i))) |
         uint32_t{__half_as_ushort(__int2half_rn(arbitrary(2 * i + 1)))} << 16;
}

__global__ void warp_level() {
  const uint32_t a[4] = {two_halves(0), two_halves(1), two_halves(2), two_halves(3)};
  const uint32_t b[2] = {two_halves(4), two_halves(5)};
  float c[4] = {};
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
               " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
               : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
  [[using debug_print: fragment(mma_a), dtype(f16)]] [[debug_print(a)]];
  [[using debug_print: fragment(mma_b), dtype(f16)]] [[debug_print(b)]];
  [[debug_print::fragment(mma_c), debug_print(c)]];
  // CHECK: c (16, 8) is (16, 16) times (16, 8)
}

// The second warpgroup runs it.
__global__ void __launch_bounds__(256) warpgroup_level() {
  // Two blocks of 8 x 8 along K for each 8 columns, each with a column's values side by side.
  alignas(128) __shared__ half b[2][2][8][8];
  (&b[0][0][0][0])[threadIdx.x] = __int2half_rn(arbitrary(9));
  asm volatile("fence.proxy.async;");
  __syncthreads();
  if (threadIdx.x < 128)
    return;
  const uint32_t a[4] = {two_halves(0), two_halves(1), two_halves(2), two_halves(3)};
  float d[2][4] = {};
  const uint64_t operand = (__cvta_generic_to_shared(b) >> 4) | (8ULL << 16) | (16ULL << 32);
  asm volatile("wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16"
               " {%0, %1, %2, %3, %4, %5, %6, %7}, {%8, %9, %10, %11}, %12, 0, 1, 1, 0;"
               " wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
               : "+f"(d[0][0]), "+f"(d[0][1]), "+f"(d[0][2]), "+f"(d[0][3]), "+f"(d[1][0]),
                 "+f"(d[1][1]), "+f"(d[1][2]), "+f"(d[1][3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(operand)
               : "memory");
  [[using debug_print: fragment(wgmma_a), dtype(f16)]] [[debug_print(a)]];
  [[using debug_print: shape(2, 8, 2, 8), stride(64, 1, 128, 8)]] [[debug_print(b)]];
  [[debug_print::fragment(wgmma_d), debug_print(d)]];
  // CHECK-NEXT: d (64, 16) is (64, 16) times (16, 16)
  // OWNERS: name=d, addr=none, shape=(64, 16), {{.*}} thread=(128, 0, 0), gather=warpgroup
  // OWNERS-NEXT: {{\[\[ *}}T128:{{[^,]*}}, {{ *}}T128:{{[^,]*}}, {{ *}}T129:
  // OWNERS: T255:{{[^,]*}}]]
  // TRIGGER: name=d, {{.*}} one thread's fragment
}

int main() {
  warp_level<<<2, 64>>>();
  warpgroup_level<<<2, 256>>>();
  finish("operands");
}

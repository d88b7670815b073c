// ThunderKittens's types. The library's own loads fill each with its row-major positions.
// REQUIRES: hopper, kittens, nvcc, slow
// REDEFINE: %{sm} = 90a
// REDEFINE: %{standard} = 20
// RUN: %cuda %kittens %s -o %t
// GPU: env DEBUG_PRINT_FORMAT=compact %t | %python %S/Inputs/positions.py | FileCheck %s
// GPU: env DEBUG_PRINT_TRIGGER='abs>200' DEBUG_PRINT_NAME=by_rows %t 2>&1 | FileCheck %s --check-prefix=TRIGGER
// TRIGGER: name=by_rows, {{.*}} one thread's fragment
#include "gpu_test.h"

#include <kittens.cuh>

namespace tk = kittens;
template <class T, int Rows, int Columns> using matrix = tk::gl<T, 1, 1, Rows, Columns>;

struct state {
  tk::rt_fl<32, 48> sums;
  int step;
};

__global__ void tiles(const __grid_constant__ matrix<float, 32, 48> g,
                      const __grid_constant__ matrix<float, 64, 16> tall) {
  alignas(1024) __shared__ tk::st_fl<32, 48> wide;
  alignas(1024) __shared__ tk::st_hf<32, 48> narrow;
  tk::rt_fl<32, 48> by_rows;
  tk::rt_hf<32, 48, tk::ducks::rt_layout::col> by_columns;
  if (tk::warpid() == 0) {
    tk::warp::load(by_rows, g, {0, 0});
    tk::warp::load(by_columns, g, {0, 0});
    tk::warp::store(wide, by_rows);
    tk::warp::store(narrow, by_rows);
    __syncwarp();
    [[debug_print(by_rows, by_columns, wide, narrow)]];
    // CHECK: by_rows (32, 48) from 0
    // CHECK-NEXT: by_columns (32, 48) from 0
    // CHECK-NEXT: wide (32, 48) from 0
    // CHECK-NEXT: narrow (32, 48) from 0
    [[debug_print("lower", (narrow.subtile<16, 48>({1, 0})))]];
    // CHECK-NEXT: lower (16, 48) from 768
    const state held{by_rows, 3};
    [[debug_print(held)]];
    // CHECK-NEXT: held = {sums=<tensor>, step=3}
    // CHECK-NEXT: held.sums (32, 48) from 0
    tk::rt_fl<16, 48> halves[2];
    tk::warp::load(halves[0], g, {0, 0});
    tk::warp::load(halves[1], g, {1, 0});
    [[debug_print(halves)]];
    // CHECK-NEXT: halves (2, 16, 48) from 0
  }
  __syncthreads();
  tk::rt_fl<16, 16> part;
  tk::warpgroup::load(part, tall, {0, 0});
  [[debug_print::gather(warpgroup), debug_print(part)]];
  // CHECK-NEXT: part (64, 16) from 0
}

__global__ void vectors() {
  [[debug_print]] __shared__ tk::sv_fl<48> shared;
  alignas(1024) __shared__ tk::st_fp8e4m3<16, 64> bytes;
  for (int i = 0; i < 48; ++i)
    shared[i] = static_cast<float>(i);
  // Only the first 16 integers are exact.
  for (int i = 0; i < 16 * 64; ++i)
    bytes[{i / 64, i % 64}] = tk::fp8e4m3(static_cast<float>((i / 64 + i % 64 * 3) % 17));
  __syncthreads();
  // CHECK-NEXT: shared (48) from 0
  tk::rv_fl<48> naive;
  tk::rv_bf<48, tk::ducks::rv_layout::align> aligned;
  tk::rv_fl<48, tk::ducks::rv_layout::ortho> orthogonal;
  tk::rt_fp8e4m3<16, 64> packed;
  tk::warp::load(naive, shared);
  tk::warp::load(aligned, shared);
  tk::warp::load(orthogonal, shared);
  tk::warp::load(packed, bytes);
  [[debug_print(naive, aligned, orthogonal, bytes, packed)]];
  // CHECK-NEXT: naive (48) from 0
  // CHECK-NEXT: aligned (48) from 0
  // CHECK-NEXT: orthogonal (48) from 0
  // CHECK-NEXT: bytes (16, 64) [[BYTES:0 3 6 9 12 15 1 4 .*]]
  // CHECK-NEXT: packed (16, 64) [[BYTES]]
}

__global__ void fill(tk::st_fl<16, 64>* tile) {
  (*tile)[{static_cast<int>(threadIdx.x / 64), static_cast<int>(threadIdx.x % 64)}] =
      static_cast<float>(threadIdx.x);
}

int main() {
  const matrix<float, 32, 48> g(ramp<float>(32 * 48), nullptr, nullptr, nullptr, nullptr);
  tiles<<<1, 128>>>(g, {ramp<float>(64 * 16), nullptr, nullptr, nullptr, nullptr});
  vectors<<<1, 32>>>();
  auto* in_device_memory = reinterpret_cast<tk::st_fl<16, 64>*>(ramp<float>(16 * 64));
  fill<<<1, 1024>>>(in_device_memory);
  [[debug_print(g, *in_device_memory)]];
  // CHECK-NEXT: g (1, 1, 32, 48) from 0
  // CHECK-NEXT: *in_device_memory (16, 64) from 0
  finish("kittens");
}

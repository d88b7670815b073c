// debug_print::swizzle against tiles that TMA filled, debug_print::layout on a paged cache, and
// arrays and structs of tensors.
// REQUIRES: hopper, slow
// RUN: %cuda %s -o %t
// GPU: env DEBUG_PRINT_FORMAT=json DEBUG_PRINT_NAME='ramp*' %t | %python %S/Inputs/ramps.py 9
// GPU: env DEBUG_PRINT_FORMAT=compact %t | FileCheck %s
// GPU: %t | FileCheck %s --check-prefix=HEADER
#include "Inputs/tma_tile.h"

#include <debug_print/debug_print.h>
#include <mma.h>

// The pattern follows the address, so a tile that starts within its period shows that too.
template <class T, int Width> __global__ void swizzled(const __grid_constant__ CUtensorMap map) {
  constexpr int columns = Width / sizeof(T);
  alignas(1024) __shared__ T ramp[tile_rows][columns];
  alignas(1024) __shared__ unsigned char room[384 + sizeof ramp];
  load_tile(ramp, sizeof ramp, map);
  load_tile(room + 384, sizeof ramp, map);
  [[debug_print::swizzle(Width), debug_print(ramp)]];
  [[using debug_print: shape(tile_rows, columns), swizzle(Width), at(init)]] const T* ramp_offset =
      reinterpret_cast<T*>(room + 384);
}

__global__ void in_panels(const __grid_constant__ CUtensorMap map, uint32_t* copy) {
  alignas(1024) __shared__ uint32_t panels[tile_rows * 16];
  load_tile(panels, sizeof panels / 2, map);
  load_tile(panels + (tile_rows * 8), sizeof panels / 2, map);
  [[using debug_print: shape(tile_rows, 16), swizzle(32)]] [[debug_print(panels)]];
  // HEADER: name=panels, {{.*}} space=shared, swizzle=32B, panels=2,
  // CHECK: name=panels,
  // CHECK-NEXT: [32, 33, 34, 35, 36, 37, 38, 39, 32, 33, 34, 35, 36, 37, 38, 39, ], [40,
  for (int i = 0; i < tile_rows * 16; ++i)
    copy[i] = panels[i];
}
// HEADER: name=copy, {{.*}} space=global, swizzle=32B, panels=2,
// CHECK: name=copy,
// CHECK-NEXT: [32, 33, 34, 35, 36, 37, 38, 39, 32, 33, 34, 35, 36, 37, 38, 39, ], [40,
// CHECK: done: swizzles

__global__ void
paged([[using debug_print: shape(tokens, 2), at(init), layout([=](int token, int i) {
          return (table[token / 2] * 4L) + (token % 2 * 2) + i;
        })]] const int* cache,
      const int* table, int tokens, int* out) {
  *out = cache[table[0] * 4L] + tokens;
}
// CHECK: name=cache,
// CHECK-NEXT: {{\[\[}}8, 9, ], [10, 11, ], [0, 1, ], ]
// CHECK: not read: the shape and strides reach outside the allocation
// CHECK: done: pages

struct reversed {
  int storage[2];
};
template <> struct debug_print::tensor_traits<reversed> {
  static constexpr bool nests_in_kernels = true;
  static constexpr storage kept = storage::embedded;
  DEBUG_PRINT_HOST_DEVICE static auto view(const reversed& r) {
    return strided(r.storage + 1, dims(2), dims(-1));
  }
};
struct stages {
  reversed tiles[2];
};
struct slice {
  const void* base;
  int element_size;
};
template <> struct debug_print::tensor_traits<slice> {
  static constexpr bool nests_in_kernels = true;
  DEBUG_PRINT_HOST_DEVICE static auto view(const slice& s) {
    return strided(s.base, integer_of_size(s.element_size), dims(3), dims(1));
  }
};

__global__ void nested(const int* values) {
  [[debug_print]] const stages both{{{{1, 2}}, {{3, 4}}}};
  // CHECK: both = {tiles={{\[\[}}2, 1], [4, 3]]}
  [[debug_print(both.tiles)]];
  // CHECK: {{\[\[}}2, 1, ], [4, 3, ], ]
  [[debug_print::at(init)]] const slice slices[] = {{values, 4}, {values + 8, 4}};
  // CHECK: {{\[\[}}0, 1, 2, ], [8, 9, 10, ], ]

  namespace wmma = nvcuda::wmma;
  wmma::fragment<wmma::accumulator, 16, 16, 16, int> sums[2];
  for (int i = 0; i < 2; ++i)
    wmma::load_matrix_sync(sums[i], values + (256 * i), 16, wmma::mem_row_major);
  [[debug_print("ramp of fragments", sums)]];
  // HEADER: shape=(2, 16, 16), {{.*}} gather=warp
}

template <class T, int Width> void show() { swizzled<T, Width><<<1, 1>>>(map_of_ramp<T>(Width)); }

int main() {
  show<uint8_t, 128>();
  show<uint16_t, 128>();
  show<uint16_t, 64>();
  show<uint32_t, 32>();
  auto* copy = ramp<uint32_t>(tile_rows * 16);
  in_panels<<<1, 1>>>(map_of_ramp<uint32_t>(32), copy);
  [[using debug_print: shape(tile_rows, 16), swizzle(32)]] [[debug_print(copy)]];
  finish("swizzles");

  const int* table = to_device(std::vector{2, 0, 1 << 30});
  for (const int tokens : {3, 5})
    paged<<<1, 1>>>(ramp<int>(12), table, tokens, ramp<int>(1));
  finish("pages");

  std::vector<int> values(512);
  for (int i = 0; i < 512; ++i)
    values[i] = i % 251;
  nested<<<1, 32>>>(to_device(values));
  finish("nested");
}

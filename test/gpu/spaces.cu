// Every kind of memory and of built-in element, dumped from inside a kernel.
// RUN: %cuda %s -o %t
// GPU: %t | FileCheck %s --implicit-check-not=name=
// GPU: compute-sanitizer --error-exitcode=1 %t | FileCheck %s
// GPU: env DEBUG_PRINT=0 %t | FileCheck %s --check-prefix=OFF --implicit-check-not="="
// GPU: env DEBUG_PRINT_NAME=awkward DEBUG_PRINT_FORMAT=hex %t | FileCheck %s --check-prefix=HEX
#include "gpu_test.h"

#include <climits>
#include <cstdint>
#include <cuda/std/array>
#include <debug_print/debug_print.h>

constexpr int columns = 3;
__constant__ int table[2] = {7, 8};

__global__ void spaces(const float* in) {
  [[debug_print]] __shared__ float tile[2][columns];
  if (threadIdx.x < 6)
    tile[threadIdx.x / columns][threadIdx.x % columns] = 10 * in[threadIdx.x];
  __syncthreads();
  // CHECK: name=tile, addr=0x{{[0-9a-f]+}}, shape=(2, 3), stride=(3, 1), dtype=f32, space=shared, at=spaces.cu:[[@LINE-4]] sync, block=(0, 0, 0), thread=(0, 0, 0){{$}}
  // CHECK-NEXT: {{\[\[}} 0.0000, 10.0000, 20.0000],
  // CHECK-NEXT: [30.0000, 40.0000, 50.0000]]

  [[debug_print("accumulator")]] float acc[2] = {};
  acc[1] = tile[1][2];
  // CHECK-NEXT: name=accumulator, addr=none, shape=(2), stride=(1), dtype=f32, space=register, {{.*}} init
  // CHECK-NEXT: [0.0000, 0.0000]

  [[using debug_print: shape(columns, 2), stride(1, columns)]] const float* transposed = in;
  // CHECK-NEXT: name=transposed, {{.*}} shape=(3, 2), stride=(1, 3), dtype=f32, space=global,
  // CHECK-NEXT: {{\[\[}}0.0000, 3.0000],
  // CHECK-NEXT: [1.0000, 4.0000],
  // CHECK-NEXT: [2.0000, 5.0000]]

  [[debug_print(table, transposed[1] + acc[1], columns, blockDim)]];
  // CHECK-NEXT: name=table, {{.*}} dtype=i32, space=constant,
  // CHECK-NEXT: [7, 8]
  // CHECK-NEXT: transposed[1] + acc[1] = 51.0000 (spaces.cu:[[@LINE-3]], block=(0, 0, 0), thread=(0, 0, 0))
  // CHECK-NEXT: columns = 3
  // CHECK-NEXT: blockDim = {x=64, y=1, z=1}
  // CHECK-NEXT: name=accumulator, {{.*}} exit
  // CHECK-NEXT: [ 0.0000, 50.0000]
}
// CHECK-NEXT: done: spaces
// OFF: done: spaces

__global__ void elements(int* out, int zero) {
  const int ints[] = {-1, INT_MIN};
  const int8_t bytes[] = {-1, INT8_MIN, 65};
  const uint64_t longs[] = {UINT64_MAX};
  const bool flags[] = {true, false};
  const float awkward[] = {1.F, __int_as_float(0x3f800001), -0.F, __int_as_float(0x000116c2),
                           __int_as_float(0x7fc00000)};
  const cuda::std::array<cuda::std::array<double, 2>, 1> nested{{{0.5, -2.25}}};
  [[debug_print(ints, bytes, longs, flags, awkward, nested)]];
  // CHECK-NEXT: name=ints, {{.*}} kernel=elements, launch=0
  // CHECK-NEXT: [ -1, -2147483648]
  // CHECK-NEXT: name=bytes, {{.*}} dtype=i8,
  // CHECK-NEXT: [ -1, -128, 65]
  // CHECK-NEXT: name=longs, {{.*}} dtype=u64,
  // CHECK-NEXT: [18446744073709551615]
  // CHECK-NEXT: name=flags, {{.*}} dtype=bool,
  // CHECK-NEXT: [ true, false]
  // CHECK-NEXT: name=awkward,
  // CHECK-NEXT: [ 1.0000e+00, 1.0000e+00, -0.0000e+00, 9.9999e-41, nan]
  // HEX: [0x3f800000, 0x3f800001, 0x80000000, 0x000116c2, 0x7fc00000]
  // CHECK-NEXT: name=nested, {{.*}} shape=(1, 2), stride=(2, 1), dtype=f64,
  // CHECK-NEXT: {{\[\[}} 0.5000, -2.2500]]

  // Odd sizes and addresses, a high rank, and views that must not be read.
  const int* none = nullptr;
  [[debug_print::shape(33), debug_print(out + 1)]];
  // CHECK-NEXT: name=out + 1,
  // CHECK-NEXT: [ 1, 2, 3, 4, {{.*}} 31, 32, 33]
  [[debug_print::shape(1, 1, 1, 1, 1, 2, 1, 2), debug_print(out)]];
  // CHECK-NEXT: name=out, {{.*}} shape=(1, 1, 1, 1, 1, 2, 1, 2), stride=(4, 4, 4, 4, 4, 2, 2, 1),
  // CHECK-NEXT: {{\[+}}0, 1]],
  // CHECK: {{\[+}}2, 3]]]]]]]]
  [[debug_print::shape(4, zero), debug_print(none)]];
  // CHECK-NEXT: name=none, addr=0x0, shape=(4, 0),
  // CHECK-NEXT: []
  [[debug_print::shape(4), debug_print(none)]];
  // CHECK-NEXT: name=none, {{.*}} not read: the pointer is null
  [[debug_print::shape(3), debug_print(ints)]];
  // CHECK-NEXT: name=ints, {{.*}} not read: the shape and strides reach outside the array
  [[debug_print::shape(5LL << 32), debug_print::stride(0), debug_print(out + 9)]];
  out[0] = DEBUG_PRINT_SHOW(zero + 5) * 2;
}

__global__ void large(const int* in) {
  [[debug_print::shape(100, 100), debug_print(in)]];
  [[debug_print::shape(300, 300), debug_print(in)]];
}

int main() {
  spaces<<<2, 64>>>(ramp<float>(6));
  finish("spaces");
  int* out = ramp<int>(90000);
  elements<<<1, 1>>>(out, 0);
  // CHECK-NEXT: name=out + 9, {{.*}} shape=(21474836480), stride=(0),
  // CHECK-NEXT: [9, 9, 9, ..., 9, 9, 9]
  // CHECK-NEXT: stats: count=21474836480, not scanned
  // CHECK-NEXT: zero + 5 = 5
  // CHECK-NEXT: result 10
  // OFF: result 10
  std::printf("result %d\n", to_host(out, 1)[0]);

  large<<<4, 32>>>(out);
  // CHECK-NEXT: name=in,
  // CHECK-NEXT: {{\[\[}} 10, 1, 2, ..., 97, 98, 99],
  // CHECK: [9900, 9901, 9902, ..., 9997, 9998, 9999]]
  // CHECK-NEXT: stats: count=10000, min=1, max=9999, mean=4999.5010
  // CHECK-NEXT: name=in,
  // CHECK: [89700, 89701, 89702, ..., 89997, 89998, 89999]]
  // CHECK-NEXT: stats: count=90000, not scanned: one thread scans at most 65536 elements
  // CHECK-NEXT: done: large
  finish("large");
}

// Library types, which must print alike on the host and in a kernel.
// REQUIRES: cutlass
// RUN: %cuda %s -o %t -isystem %cutlass -D__CUDA_NO_HALF_CONVERSIONS__ -D__CUDA_NO_HALF_OPERATORS__ \
// RUN:   -D__CUDA_NO_BFLOAT16_CONVERSIONS__ -D__CUDA_NO_FP8_CONVERSIONS__
// RUN: env DEBUG_PRINT_FORMAT=compact %t host | FileCheck %s
// RUN: env DEBUG_PRINT_NAME=swizzled %t host | FileCheck %s --check-prefix=HEADER
// GPU: env DEBUG_PRINT_FORMAT=compact %t device | FileCheck %s --check-prefixes=CHECK,DEVICE
// GPU: env DEBUG_PRINT_NAME=swizzled %t device | FileCheck %s --check-prefix=HEADER
#include "gpu_test.h"

#include <cuda/std/complex>
#include <cuda/std/mdspan>
#include <cuda_fp8.h>
#include <cute/tensor.hpp>
#include <cutlass/gemm_coord.h>
#include <cutlass/layout/matrix.h>
#include <cutlass/tensor_view.h>

template <class To, class From> __host__ __device__ To from_bits(From bits) {
  To value;
  memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

__host__ __device__ void numbers() {
  const __half halves[] = {from_bits<__half>(uint16_t{0x3e00}),
                           from_bits<__half>(uint16_t{0xfc00})};
  const auto brains = from_bits<__nv_bfloat162>(0xc0003fc0U);
  const auto eights = from_bits<__nv_fp8x4_e4m3>(0x7f7e3830U);
  const float4 vectors[] = {{1, 2, 3, 4}};
  const cuda::std::complex<float> wave(1, -2);
  [[debug_print(halves, brains, eights, vectors, wave)]];
  // CHECK: [1.5000, -inf, ]
  // CHECK: [1.5000, -2.0000, ]
  // CHECK: [0.5000, 1.0000, 448.0000, nan, ]
  // CHECK-NEXT: name=vectors, {{.*}} shape=(1, 4), stride=(4, 1)
  // CHECK: wave = 1.0000-2.0000j
}

__host__ __device__ void cute_types(int* ramp16, int four) {
  using namespace cute; // NOLINT(google-build-using-namespace)
  uint8_t bytes[] = {0x21, 0xf7};
  const auto nibbles = recast_ptr<cutlass::float_e2m1_t>(bytes);
  [[debug_print("all", make_tensor(nibbles, 4))]];
  [[debug_print("odd", make_tensor(nibbles + 1, 3))]];
  // CHECK: [0.5000, 1.0000, 6.0000, -6.0000, ]
  // CHECK: [1.0000, 6.0000, -6.0000, ]

  [[debug_print("mixed", make_tensor(ramp16, make_shape(Int<2>{}, four)))]];
  // CHECK-NEXT: name=mixed, {{.*}} shape=(2, 4), stride=(1, 2)
  // CHECK-NEXT: {{\[\[}}0, 2, 4, 6, ], [1, 3, 5, 7, ], ]
  [[debug_print("tall", make_identity_tensor(make_shape(Int<128>{}, four)))]];
  // CHECK-NEXT: name=tall, {{.*}} shape=(128, 4),
  // CHECK-NEXT: (127, 2), (127, 3), ], ]
  const auto nested =
      make_layout(make_shape(make_shape(_2{}, 2), four), make_stride(make_stride(8, _4{}), 1));
  [[debug_print("nested", make_tensor(ramp16, nested))]];
  // CHECK-NEXT: name=nested, {{.*}} shape=((2, 2), 4), stride=((8, 4), 1)
  // CHECK-NEXT: {{\[\[}}0, 1, 2, 3, ], [8, 9, 10, 11, ], [4, 5, 6, 7, ], [12, 13, 14, 15, ], ]
  [[debug_print("layout", make_layout(make_shape(2, _2{}), make_stride(5, -1)), nested.shape())]];
  // CHECK-NEXT: addr=none, shape=(2, 2), stride=(5, -1)
  // CHECK-NEXT: {{\[\[}}0, -1, ], [5, 4, ], ]
  // CHECK-NEXT: nested.shape() = ((2, 2), 4)

  alignas(16) half_t storage[512];
  [[debug_print::at(exit)]] auto swizzled = make_tensor(
      &storage[0], composition(Swizzle<3, 3, 3>{}, Layout<Shape<_8, _64>, Stride<_64, _1>>{}));
  [[debug_print("identity", make_identity_tensor(make_shape(2, _2{})))]];
  // CHECK-NEXT: name=identity, addr=none, shape=(2, 2), stride=(1@0, 1@1)
  // CHECK-NEXT: {{\[\[}}(0, 0), (0, 1), ], [(1, 0), (1, 1), ], ]
  auto owned = make_tensor<int>(Shape<_2, _2>{});
  for (int i = 0; i < 4; ++i)
    owned(i) = i;
  [[debug_print(owned)]];
  // CHECK: {{\[\[}}0, 2, ], [1, 3, ], ]
  for (int i = 0; i < 512; ++i)
    swizzled(i / 64, i % 64) = half_t(i);
  // CHECK-NEXT: name=swizzled, {{.*}} shape=(8, 64), stride=(64, 1)
  // CHECK-NEXT: {{\[\[}}0.0000, 1.0000, {{.*}} 63.0000, ], [64.0000, 65.0000, {{.*}} [448.0000, 449.0000, {{.*}} 510.0000, 511.0000, ], ]
  // HEADER: dtype=f16, {{.*}} swizzle=Swizzle<3,3,3>,
}

struct doubling {
  using element_type = const int;
  using reference = int;
  using data_handle_type = const int*;
  using offset_policy = doubling;
  __host__ __device__ int access(const int* base, size_t i) const { return 2 * base[i]; }
};

__host__ __device__ void views(int* ramp16) {
  namespace stdx = cuda::std;
  using line = stdx::dextents<int, 1>;
  const stdx::mdspan diagonal(ramp16,
                              stdx::layout_stride::mapping<line>(line(4), stdx::array<int, 1>{5}));
  const stdx::mdspan<const int, line, stdx::layout_right, doubling> doubled(ramp16, 3);
  [[debug_print(diagonal, doubled, stdx::span<int>(ramp16 + 14, 2))]];
  // CHECK: [0, 5, 10, 15, ]
  // CHECK: [0, 2, 4, ]
  // CHECK: [14, 15, ]

  const cutlass::TensorView<int, cutlass::layout::ColumnMajor> view(ramp16, 4, {2, 2});
  [[debug_print::shape(
      1, 2)]] const cutlass::TensorRef<int, cutlass::layout::ColumnMajor> reference = view.ref();
  // CHECK: {{\[\[}}0, 4, ], ]
  const auto narrow = from_bits<cutlass::Array<cutlass::int4b_t, 4>>(uint16_t{0x8f21});
  const auto wide = from_bits<cutlass::Array<cutlass::bfloat16_t, 2>>(0xc0003fc0U);
  [[debug_print(view, narrow, wide, cutlass::gemm::GemmCoord(1, 2, 3))]];
  // CHECK: {{\[\[}}0, 4, ], [1, 5, ], ]
  // CHECK: [1, 2, -1, -8, ]
  // CHECK: [1.5000, -2.0000, ]
  // CHECK-NEXT: = (1, 2, 3)
}

struct tile_shape {
  int rows;
  short columns;
};
struct params : tile_shape {
  const int* data;
  tile_shape inner[1];
  float scales[2];
  cute::Shape<cute::_4, int> tiler;
};

__host__ __device__ void everything(int* ramp16, int four) {
  numbers();
  cute_types(ramp16, four);
  views(ramp16);
  [[debug_print]] const params given{{1, 2}, nullptr, {{3, 4}}, {0.5F, 2}, {{}, four}};
  // CHECK-NEXT: given = {rows=1, columns=2, data=0x0, inner=[{rows=3, columns=4}], scales=[0.5000, 2.0000], tiler=(4, 4)}
}

__global__ void on_device(int* ramp16, int four) { everything(ramp16, four); }

int main(int argc, char** argv) {
  if (argv[1][0] == 'h') {
    std::vector<int> ramp16(16);
    std::iota(ramp16.begin(), ramp16.end(), 0);
    everything(ramp16.data(), 2 * argc);
    return 0;
  }
  int* data = ramp<int>(16);
  on_device<<<1, 1>>>(data, 4);
  // Host code reads device memory through a nested layout too.
  using cute::make_shape;
  [[debug_print("from the host", cute::make_tensor(data, make_shape(make_shape(2, 2), 2),
                                                   make_shape(make_shape(8, 4), 1)))]];
  // DEVICE: {{\[\[}}0, 1, ], [8, 9, ], [4, 5, ], [12, 13, ], ]
  finish("types");
}

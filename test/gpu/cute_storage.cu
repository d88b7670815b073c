// CuTe's swizzled tensors from the host and as banks, its descriptors, and CUTLASS's block scales.
// REQUIRES: cutlass, hopper, slow
// RUN: %cuda -isystem %cutlass %if nvcc %{ --expt-relaxed-constexpr %} %s -o %t \
// RUN:   -L%cuda_lib/stubs -lcuda
// GPU: env DEBUG_PRINT_FORMAT=json %t | %python %source/test/support/expected.py 10
// GPU: %t | FileCheck %s --check-prefixes=CHECK%if nvcc %{,NVCC%}
// GPU: env DEBUG_PRINT_FORMAT=banks %t | FileCheck %s --check-prefix=BANKS
#include "expected.h"
#include "gpu_test.h"

#include <cute/tensor.hpp>
#include <cutlass/detail/sm100_blockscaled_layout.hpp>
#include <cutlass/pipeline/pipeline.hpp>

using namespace cute; // NOLINT(google-build-using-namespace)

using atom = GMMA::Layout_K_SW128_Atom<half_t>;
using tile_layout = decltype(tile_to_shape(atom{}, Shape<_64, _64>{}));

template <class Copy> __global__ void show_map(const __grid_constant__ Copy copy) {
  [[debug_print(*copy.get_tma_descriptor())]];
  // NVCC: dtype=f16, extents=[64, 128], byte_strides=[128], box=[64, 64], {{.*}} swizzle=128B,
}

__global__ void synchronise() {
  __shared__ uint64_t words[2];
  auto& empty = reinterpret_cast<cutlass::arch::ClusterBarrier&>(words[0]);
  auto& full = reinterpret_cast<cutlass::arch::ClusterTransactionBarrier&>(words[1]);
  empty.init(1);
  full.init(1);
  full.arrive_and_expect_tx(0);
  cutlass::PipelineState<3> state;
  state.advance(3).advance(1);
  [[debug_print(empty, full, state)]];
  // NVCC: empty = {phase=0}
  // NVCC-NEXT: full = {phase=1}
  // NVCC-NEXT: state = {index=1, phase=1, count=4}
}

__global__ void describe() {
  alignas(1024) __shared__ half_t storage[cosize_v<tile_layout>];
  const Tensor tile = make_tensor(make_smem_ptr(storage), tile_layout{});
  [[debug_print]] const GmmaDescriptor descriptor =
      GMMA::make_gmma_desc<GMMA::Major::K>(local_tile(tile, Shape<_64, _16>{}, make_coord(0, 1)));
  // CHECK: descriptor = {start=0x420, leading_offset=16, stride_offset=1024, base_offset=0, swizzle=128B}
  [[debug_print(tile)]];
  // BANKS: name=tile, {{.*}}, banks:
  // BANKS-NEXT: {{\[\[}} 0, 0, 1, ..., 30, 31, 31],
  // BANKS-NEXT: [ 4, 4, 5, ..., 26, 27, 27],
}

template <class Codes, class Scales>
__global__ void multiply([[using debug_print: scales(factors, 16), at(init)]] Codes nvfp4,
                         Scales factors) {
  [[debug_print::scales(factors, 16), debug_print("nvfp4 in a thread", nvfp4)]];
}

// `view` makes a tensor of memory. What its own call operator reads on the host is the reference.
template <class T, class View> void check(const char* name, const View& view) {
  constexpr int count = 8192;
  alignas(1024) static T values[count];
  for (int i = 0; i < count; ++i)
    values[i] = static_cast<T>(i % 2039);
  const auto reference = view(values);
  T* stored = to_device<T>({values, values + count});
  [[debug_print(name, view(stored))]];
  finish(name);
  const int width = size<1>(reference);
  expect(name, size(reference),
         [&](int i) { return static_cast<float>(reference(i / width, i % width)); });
}

void block_scaled() {
  constexpr int rows = 200;
  constexpr int columns = 96;
  const auto layout = cutlass::detail::Sm1xxBlockScaledConfig<16>::tile_atom_to_shape_SFA(
      make_shape(rows, 1, columns, 1));
  std::vector<uint8_t> codes(rows * columns / 2);
  std::vector<cutlass::float_ue4m3_t> factors(cosize(layout));
  for (size_t i = 0; i < codes.size(); ++i)
    codes[i] = static_cast<uint8_t>(i * 37);
  for (size_t i = 0; i < factors.size(); ++i)
    factors[i] = cutlass::float_ue4m3_t::bitcast(static_cast<uint8_t>(i % 113));
  const auto view_codes = [&](uint8_t* bytes) {
    return make_tensor(recast_ptr<float_e2m1_t>(bytes), make_shape(rows, columns), LayoutRight{});
  };
  const auto own_codes = view_codes(codes.data());
  const auto own_scales = make_tensor(factors.data(), layout)(_, _, 0);
  expect("nvfp4", rows * columns, [&](int i) {
    return static_cast<float>(float_e2m1_t(own_codes(i / columns, i % columns))) *
           static_cast<float>(own_scales(i / columns, i % columns));
  });
  [[debug_print::scales(own_scales, 16), debug_print("nvfp4 on the host", own_codes)]];

  const auto nvfp4 = view_codes(to_device(codes));
  const cutlass::float_ue4m3_t* flat = to_device(factors);
  const auto scales = make_tensor(flat, layout)(_, _, 0);
  multiply<<<1, 1>>>(nvfp4, scales);
  [[debug_print::scales(scales, 16), debug_print(nvfp4)]];
  [[debug_print::scales(flat, 16, interleaved), debug_print(nvfp4)]];
  [[debug_print::scales(scales, 32), debug_print("wrong run", nvfp4)]];
  finish("scales");
  // CHECK: name=wrong run, {{.*}} not read: the scales do not fit
}

int main() {
#ifdef __NVCC__ // under Clang, CUTLASS has no tensor maps and no barriers
  const Tensor matrix = make_tensor(make_gmem_ptr(to_device(std::vector<half_t>(128 * 64))),
                                    make_shape(128, 64), LayoutRight{});
  show_map<<<1, 1>>>(make_tma_copy(SM90_TMA_LOAD{}, matrix, tile_layout{}));
  synchronise<<<1, 1>>>();
#endif
  describe<<<1, 1>>>();
  finish("descriptors");

  const auto swizzled = composition(Swizzle<3, 2, 3>{}, Layout<Shape<_16, _32>, Stride<_32, _1>>{});
  check<float>("composed", [&](float* p) { return make_tensor(p, swizzled); });
  check<float>("sliced", [&](float* p) {
    return local_tile(make_tensor(p, swizzled), Shape<_4, _8>{}, make_coord(3, 1));
  });
  check<float>("upward", [](float* p) {
    return make_tensor(p, composition(Swizzle<2, 0, -3>{}, Layout<Shape<_8, _8>>{}));
  });
  check<half_t>("atom", [](half_t* p) {
    return make_tensor(make_swizzle_ptr(p, Swizzle<2, 4, 3>{}), tile_layout{}.layout_b());
  });
  check<float>("nested", [](float* p) {
    return make_tensor(p, tile_to_shape(composition(Swizzle<2, 3, 3>{}, Layout<Shape<_8, _32>>{}),
                                        Shape<_32, _64>{}));
  });
  block_scaled();
}

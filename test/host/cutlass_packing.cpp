// Narrow CUTLASS types behind a pointer, and CuTe layouts whose swizzle acts on byte addresses.
// REQUIRES: cuda, cutlass
// RUN: %cxx %s -o %t -isystem %cutlass -isystem %cuda_include -isystem %cuda_include/cccl
// RUN: env DEBUG_PRINT_FORMAT=compact %t | FileCheck %s
// RUN: env DEBUG_PRINT_NAME=atom,sparse %t | FileCheck %s --check-prefix=HEADER
// RUN: env DEBUG_PRINT_FORMAT=compact DEBUG_PRINT_PRECISION=exact %t all | %python %S/Inputs/same_values.py 12
#include <cuda_fp4.h>
#include <cute/tensor.hpp>

#include <cute/atom/mma_traits_sm100.hpp>
#include <cutlass/layout/matrix.h>
#include <cutlass/tensor_view.h>

#include <cstdio>
#include <vector>

namespace {

alignas(1024) uint8_t memory[4096];

// Dumps through a plain pointer, and then prints what CUTLASS reads there.
template <class T, class Via> void check_pointer() {
  const T* packed = reinterpret_cast<const T*>(memory);
  [[debug_print::shape(24), debug_print(packed)]];
  for (int i = 0; i < 24; ++i)
    std::printf("%a ", double(Via(cutlass::ReferenceFactory<T>::get(packed, i).get())));
  std::printf("\n");
}

// Dumps a layout, and then prints where a tensor of it has its elements.
template <class T, int Sparsity = 1, class Atom> void check_atom(Atom atom) {
  using element = std::conditional_t<Sparsity == 1, T, cute::sparse_elem<Sparsity, T>>;
  const auto tile = cute::tile_to_shape(
      atom, cute::make_shape(cute::size<0>(atom) * cute::_2{}, cute::size<1>(atom)));
  [[debug_print(cute::group<0, 2>(tile))]];
  const auto tensor = cute::make_tensor(cute::make_smem_ptr<element>(memory), tile);
  for (int i = 0; i < cute::size(tile); ++i) {
    const int offset = tile.layout_b()(i);
    const auto bytes =
        reinterpret_cast<const uint8_t*>(&tensor.data()[offset - (offset % Sparsity)]) - memory;
    const long position = (bytes / long{sizeof(T)} * Sparsity) + (offset % Sparsity);
    std::printf("%a ", double(position));
  }
  std::printf("\n");
}

void check_all() {
  for (unsigned i = 0; i < 32; ++i)
    memory[i] = static_cast<uint8_t>((i * 73) + 41);
  check_pointer<cutlass::float_e2m1_t, float>();
  check_pointer<cutlass::float_e2m3_t, float>();
  check_pointer<cutlass::float_e3m2_t, float>();
  check_pointer<cutlass::int4b_t, int>();
  check_pointer<cutlass::uint2b_t, unsigned>();
  check_pointer<cutlass::uint1b_t, unsigned>();

  namespace umma = cute::UMMA;
  check_atom<uint8_t>(umma::Layout_MN_SW128_32B_Atom<uint8_t>{});
  check_atom<uint16_t>(umma::Layout_MN_SW128_32B_Atom<uint16_t>{});
  check_atom<float>(umma::Layout_MN_SW128_32B_Atom<float>{});
  check_atom<double>(umma::Layout_K_SW64_Atom<double>{});
  check_atom<uint16_t, 2>(umma::Layout_K_SW128_SpAtom<uint16_t, 2>{});
  check_atom<uint8_t, 4>(umma::Layout_MN_SW32_SpAtom<uint8_t, 4>{});
}

struct plan {
  cute::GMMA::Layout_K_SW32_Atom<float> flagged;
  cute::ComposedLayout<cute::Swizzle<1, 0, 1>, cute::_1, cute::Layout<cute::_4>> shifted;
};

struct registers {
  decltype(cute::make_tensor<int>(cute::Shape<cute::_2, cute::_2>{})) sums;
  cutlass::Array<cutlass::int4b_t, 2> codes{};
};

} // namespace

int main(int argc, char** /*argv*/) {
  if (argc > 1) {
    check_all();
    return 0;
  }
  [[debug_print]] const cute::GMMA::Layout_K_SW128_Atom<cute::half_t> atom{};
  // CHECK: {{\[\[}}0, 1, {{.*}} 63, ], [72, 73, 74, 75, 76, 77, 78, 79, 64,
  // HEADER: shape=(8, 64), stride=(64, 1), {{.*}} swizzle=Swizzle<3,4,3> o smem_ptr[16b],
  [[debug_print(cute::GMMA::Layout_K_SW32_Atom<cutlass::int4b_t>{}, plan{})]];
  // CHECK: 255, ], [288, 289,
  // CHECK-NEXT: {flagged=Swizzle<1,4,3> o smem_ptr[32b] o (8, 8):(8, 1), shifted=Swizzle<1,0,1> o 1 o 4:1}

  memory[0] = 0x21;
  memory[1] = 0xf7;
  [[debug_print::at(init)]] const auto sparse =
      cute::make_tensor(cute::make_smem_ptr<cute::sparse_elem<2, uint8_t>>(memory),
                        cute::GMMA::Layout_K_SW32_SpAtom<uint8_t, 2>{});
  // CHECK: {{\[\[}}33, 33, 247, 247, 0,
  // HEADER: dtype=u8, space=host, swizzle=Swizzle<1,4,3>, sparsity=2,

  // An array's elements take a byte each, and so do CUDA's own narrow types.
  const cutlass::int4b_t array[] = {cutlass::int4b_t(1), cutlass::int4b_t(-2)};
  const cutlass::TensorView<__nv_fp4_e2m1, cutlass::layout::RowMajor> wide(
      reinterpret_cast<__nv_fp4_e2m1*>(memory), 2, {1, 2});
  const cutlass::TensorView<cutlass::float_e2m3_t, cutlass::layout::RowMajor> sixes(
      reinterpret_cast<cutlass::float_e2m3_t*>(memory), 2, {1, 2});
  [[debug_print(array, wide, sixes)]];
  // CHECK: [1, -2, ]
  // CHECK: {{\[\[}}0.5000, 6.0000, ], ]
  // CHECK: {{\[\[}}-0.1250, 6.0000, ], ]

  [[debug_print::shape(4)]] const auto* unknown =
      reinterpret_cast<cutlass::integer_subbyte<6, true>*>(memory);
  // CHECK: not read: debug_print does not know this element type
  const uint8_t scales[] = {0xb8, 0x40};
  [[debug_print::dtype(ue4m3), debug_print(scales)]];
  // CHECK: [1.0000, 2.0000, ]

  registers own;
  cute::copy(cute::make_tensor(cute::counting_iterator<int>(1), cute::make_shape(2, 2)), own.sums);
  own.codes[0] = cutlass::int4b_t(-3);
  const decltype(own.sums) twice[] = {own.sums, own.sums};
  [[debug_print(own, twice)]];
  // CHECK: own = {sums={{\[\[}}1, 3], [2, 4]], codes=[-3, 0]}
  // CHECK: {{\[\[\[}}1, 3, ], [2, 4, ], ], {{\[\[}}1, 3, ], [2, 4, ], ], ]
  const auto transposed = cute::make_layout(cute::make_shape(2, 2));
  [[using debug_print: shape(2, 2), layout(transposed)]] [[debug_print(own.sums.data())]];
  // CHECK: {{\[\[}}1, 3, ], [2, 4, ], ]
}

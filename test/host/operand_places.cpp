// Where each register of an instruction and each cell of tensor memory belongs, against CuTe's tables.
// REQUIRES: cuda, cutlass, slow
// RUN: %cxx %s -o %t -isystem %cutlass -isystem %cuda_include -isystem %cuda_include/cccl
// RUN: %t | FileCheck %s
// CHECK: 0 of {{[0-9][0-9][0-9][0-9][0-9]+}} places differ
#include <cute/tensor.hpp>

#include <cute/atom/mma_atom.hpp>
#include <debug_print/debug_print.h>

#include <cstdio>

namespace {

namespace dp = debug_print::detail;
using kind = dp::fragment_kind;

int checked = 0;
int wrong = 0;

void expect(bool holds) {
  ++checked;
  wrong += holds ? 0 : 1;
}

// CuTe maps a thread and a value to a column-major position, and has B as N x K.
template <kind Kind, int Bits, class Layout> void compare(Layout layout, int height) {
  const dp::instruction_placer<Kind, Bits> place;
  expect(place.fits(cute::size<1>(layout)));
  for (int thread = 0; thread < cute::size<0>(layout); ++thread)
    for (int value = 0; value < cute::size<1>(layout); ++value) {
      const debug_print::dims<2> at = place(thread, value);
      const int down = Kind == kind::mma_b ? 1 : 0;
      expect(at[down] + (at[1 - down] * height) == layout(thread, value));
    }
}

template <class Operation> void compare_mma() {
  using traits = cute::MMA_Traits<Operation>;
  const typename traits::Shape_MNK shape;
  constexpr int bits = cute::sizeof_bits_v<typename traits::ValTypeA>;
  compare<kind::mma_a, bits>(typename traits::ALayout{}, cute::get<0>(shape));
  compare<kind::mma_b, bits>(typename traits::BLayout{}, cute::get<1>(shape));
  compare<kind::mma_c, cute::sizeof_bits_v<typename traits::ValTypeC>>(typename traits::CLayout{},
                                                                       cute::get<0>(shape));
}

// CuTe's pointer arithmetic says where an element is, and the adapter must agree.
template <class Value, class Storage, int Rows> void compare_tensor_memory() {
  constexpr int per_column = 4 / sizeof(Storage);
  auto tensor = cute::UMMA::tmem_frg_1sm<Value, Storage>::make(
      cute::Shape<cute::Shape<cute::Int<Rows>, cute::_32>, cute::_1, cute::_1>{});
  tensor.data() = 64;
  const auto view = dp::natural_view(tensor);
  using matrix =
      debug_print::tensor_traits<debug_print::tensor_memory<Value, Rows, 32, per_column>>;
  expect(view.read.address == 64 && view.read.columns >= 32 / per_column &&
         view.read.columns <= 34);
  for (int i = 0; i < Rows * 32; ++i) {
    const auto cell = tensor.data() + tensor.layout()(i, 0, 0);
    const long within =
        ((cell.col_ - 64) * (4 / sizeof(Value))) + (cell.idx_ * (4 / sizeof(Value)) >> 8);
    for (const debug_print::dims<2> at : {view.read.locate(debug_print::dims(i, 0, 0)),
                                          matrix::locate(debug_print::dims(i % Rows, i / Rows))})
      expect(at[0] == cell.dp_ && at[1] == within);
  }
}

} // namespace

int main() {
  using namespace cute; // NOLINT(google-build-using-namespace)
  compare_mma<SM80_16x8x8_F16F16F16F16_TN>();
  compare_mma<SM80_16x8x16_F32BF16BF16F32_TN>();
  compare_mma<SM80_16x8x4_F32TF32TF32F32_TN>();
  compare_mma<SM80_16x8x8_F32TF32TF32F32_TN>();
  compare_mma<SM80_8x8x4_F64F64F64F64_TN>();
  compare_mma<SM90_16x8x16_F64F64F64F64_TN>();
  compare_mma<SM80_8x8x16_S32S8S8S32_TN>();
  compare_mma<SM80_16x8x16_S32S8S8S32_TN>();
  compare_mma<SM80_16x8x32_S32S8S8S32_TN>();
  compare_mma<SM80_16x8x64_S32S4S4S32_TN>();
  compare_mma<SM89_16x8x32_F32E4M3E4M3F32_TN>();
  compare<kind::wgmma_a, 32>(GMMA::ALayout_64x8{}, 64);
  compare<kind::wgmma_a, 16>(GMMA::ALayout_64x16{}, 64);
  compare<kind::wgmma_a, 8>(GMMA::ALayout_64x32{}, 64);
  compare<kind::wgmma_d, 16>(GMMA::CLayout_64x8{}, 64);
  compare<kind::wgmma_d, 32>(GMMA::CLayout_64x256{}, 64);

  compare_tensor_memory<float, float, 128>();
  compare_tensor_memory<float, float, 64>();
  compare_tensor_memory<half_t, half_t, 128>();
  compare_tensor_memory<half_t, float, 64>();
  compare_tensor_memory<float_e4m3_t, float_e4m3_t, 128>();
  std::printf("%d of %d places differ\n", wrong, checked);
}

// MatX's tensors, against what their own call operator gives.
// REQUIRES: matx, nvcc, slow
// REDEFINE: %{standard} = 20
// RUN: %cuda -isystem %matx/include --extended-lambda --expt-relaxed-constexpr -w %s -o %t \
// RUN:   -L%cuda_lib/stubs -lcuda
// GPU: env DEBUG_PRINT_FORMAT=json %t | %python %source/test/support/expected.py 6
// GPU: %t | FileCheck %s
#include "expected.h"
#include "gpu_test.h"

#include <matx.h>

template <class Tensor> __global__ void read([[debug_print::at(init)]] Tensor turned) {
  [[debug_print("turned in a thread", turned)]];
}

int main() {
  auto cube = matx::make_tensor<float>({2, 3, 4});
  for (int i = 0; i < 24; ++i)
    cube(i / 12, i / 4 % 3, i % 4) = static_cast<float>(i);
  auto turned = cube.Permute({2, 0, 1});
  auto part = cube.Slice<2>({1, 0, 1}, {matx::matxDropDim, matx::matxEnd, 3});
  expect("turned", 24, [&](int i) { return turned(i / 6, i / 3 % 2, i % 3); });
  expect("part", 6, [&](int i) { return part(i / 2, i % 2); });
  expect("doubled", 24, [&](int i) { return static_cast<float>(2 * i); });
  [[debug_print(turned, part)]];
  // CHECK: name=turned, {{.*}} shape=(4, 2, 3), stride=(1, 12, 4), dtype=f32
  read<<<1, 1>>>(matx::detail::base_type_t<decltype(turned)>(turned));

  auto doubled = matx::make_tensor<float>({2, 3, 4}, matx::MATX_DEVICE_MEMORY);
  (doubled = cube + cube).run();
  [[debug_print(doubled)]];
  auto halves = matx::make_tensor<matx::matxFp16>({2, 3, 4}, matx::MATX_DEVICE_MEMORY);
  (halves = matx::as_type<matx::matxFp16>(doubled)).run();
  [[debug_print("doubled as halves", halves)]];
  // CHECK: name=doubled as halves, {{.*}} dtype=f16, space=global
  finish("operators");

  auto wave = matx::make_tensor<matx::matxFp16Complex>({});
  wave() = matx::matxFp16Complex(1.F, -2.F);
  [[debug_print(wave)]];
  // CHECK: wave = 1.0000-2.0000j
}

// Kokkos's views, against what their own call operator gives. That Kokkos has the CUDA backend.
// REQUIRES: kokkos, nvcc, slow
// RUN: %cuda -isystem %kokkos/include --extended-lambda -w %s -o %t %kokkos/lib/libkokkoscore.a \
// RUN:   -L%cuda_lib/stubs -lcuda
// GPU: env DEBUG_PRINT_FORMAT=json %t | %python %source/test/support/expected.py 9
// GPU: %t | FileCheck %s
#include "expected.h"
#include "gpu_test.h"

#include <Kokkos_Core.hpp>

template <class View> __global__ void read([[debug_print::at(init)]] View part) {}

void run() {
  const Kokkos::View<float** [4]> cube("cube", 5, 3);
  const auto mirror = Kokkos::create_mirror_view(cube);
  for (int i = 0; i < 60; ++i)
    mirror(i / 12, i / 4 % 3, i % 4) = static_cast<float>(i);
  Kokkos::deep_copy(cube, mirror);
  expect("cube", 60, [](int i) { return static_cast<float>(i); });
  [[debug_print(cube)]];
  // CHECK: name=cube, {{.*}} shape=(5, 3, 4), stride=(1, 5, 15), dtype=f32, space=global
  [[debug_print("cube on the host", mirror)]];

  const auto part = Kokkos::subview(cube, Kokkos::make_pair(1, 4), 2, Kokkos::ALL);
  expect("part", 12, [&](int i) { return mirror(1 + (i / 4), 2, i % 4); });
  [[debug_print(part)]];
  read<<<1, 1>>>(part);
  Kokkos::parallel_for(
      "lambda", 1, KOKKOS_LAMBDA(int) {
        [[debug_print("part in a lambda", part)]];
        static_cast<void>(part(0, 0));
      });
  Kokkos::fence();

  const auto single = Kokkos::subview(cube, 4, 2, 3);
  expect("single", 1, [](int) { return 59.F; });
  [[debug_print(single)]];
  const Kokkos::View<const float**, Kokkos::LayoutRight, Kokkos::CudaSpace> rows(ramp<float>(6), 2,
                                                                                 3);
  expect("rows", 6, [](int i) { return static_cast<float>(i); });
  [[debug_print(rows)]];
  const Kokkos::View<float*, Kokkos::MemoryTraits<Kokkos::Atomic>> atomic(ramp<float>(6), 6);
  [[debug_print("rows as atomics", atomic)]];
  {
    [[debug_print]] const Kokkos::View<float*> filled("filled", 2);
    Kokkos::deep_copy(filled, 7.F);
  }
  const Kokkos::View<Kokkos::complex<double>*> waves("waves", 2);
  Kokkos::deep_copy(waves, Kokkos::complex<double>(1, -2));
  [[debug_print(waves)]];
  [[debug_print("part again", Kokkos::View<const float**, Kokkos::LayoutStride>(part))]];
  finish("views");
  // CHECK: name=filled, {{.*}} exit
  // CHECK-NEXT: [7.0000, 7.0000]
  // CHECK: [1.0000-2.0000j, 1.0000-2.0000j]
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  run();
}

// at::Tensor and its accessor in a C++ extension, built with only the variables of debug-print env.
// REQUIRES: torch
// RUN: sh -c 'eval "$(debug-print env)" && "$@"' sh %torch_python %S/Inputs/build.py %t.so %s
// RUN: %torch_python %S/Inputs/kinds.py %t.so > %t.out
// RUN: FileCheck %S/module.test --check-prefix=KINDS < %t.out
// RUN: FileCheck %s < %t.out
#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
#include <torch/library.h>

namespace {

void show(const at::Tensor& x, const std::string& name) {
  [[debug_print(name.c_str()), debug_print::at(init)]] const at::Tensor& shown = x;
}

at::Tensor doubled(const at::Tensor& x) {
  // CHECK: name=missing, {{.*}} not read: the tensor is undefined
  [[debug_print::at(init)]] const at::Tensor missing = {};
  // CHECK-NEXT: name=y, {{.*}} dtype=f32, {{.*}} init
  // CHECK-NEXT: {{\[\[}}1.0000, 2.0000]]
  [[debug_print]] at::Tensor y = x.clone();
  AT_DISPATCH_FLOATING_TYPES(y.scalar_type(), "doubled", [&] {
    // CHECK-NEXT: name=cells, {{.*}} shape=(1, 2), stride=(2, 1), dtype=f32, {{.*}} exit
    // CHECK-NEXT: {{\[\[}}2.0000, 4.0000]]
    [[debug_print::at(exit)]] auto cells = y.accessor<scalar_t, 2>();
    for (int64_t i = 0; i < cells.size(1); ++i)
      cells[0][i] *= 2;
  });
  // CHECK-NEXT: name=y, {{.*}} exit
  // CHECK-NEXT: {{\[\[}}2.0000, 4.0000]]
  // CHECK-NEXT: result: {{\[\[}}2.0, 4.0]]
  return y;
}

} // namespace

TORCH_LIBRARY(host, library) {
  library.def("show", show);
  library.def("doubled", doubled);
}

TORCH_LIBRARY_IMPL(host, FuncTorchBatched, library) { library.impl("show", show); }

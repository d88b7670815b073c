// A CUDA extension and the Python module, on a side stream and under graph replay.
// REQUIRES: torch, cuda
// RUN: sh -c 'eval "$(debug-print env)" && "$@"' sh %torch_python %S/Inputs/build.py %t.so %s
// GPU: %torch_python %S/Inputs/replay.py %t.so eager | FileCheck %s --check-prefixes=EAGER,CHECK \
// GPU:   --implicit-check-not=name=
// The very first dump may also come during a capture.
// GPU: %torch_python %S/Inputs/replay.py %t.so cold | FileCheck %s --implicit-check-not=name=
#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

template <class T>
__global__ void
twice([[debug_print::at(exit)]] at::PackedTensorAccessor32<T, 2, at::RestrictPtrTraits> cells) {
  [[debug_print::at(init)]] auto row = cells[static_cast<int>(blockIdx.x)];
  for (int i = 0; i < row.size(0); ++i)
    row[i] *= 2;
}

at::Tensor doubled([[debug_print::at(init)]] const at::Tensor& x) {
  at::Tensor y = x.contiguous();
  AT_DISPATCH_FLOATING_TYPES_AND(at::kHalf, y.scalar_type(), "doubled", [&] {
    const cudaStream_t stream = c10::cuda::getCurrentCUDAStream();
    [[debug_print::at(init), debug_print::stream(stream)]] const auto packed =
        y.packed_accessor32<scalar_t, 2, at::RestrictPtrTraits>();
    twice<scalar_t><<<2, 1, 0, stream>>>(packed);
  });
  return y;
}

TORCH_LIBRARY(demo, library) { library.def("doubled", doubled); }

// EAGER: name=x, {{.*}} shape=(2, 2), stride=(1, 2), dtype=f32, space=global
// EAGER-NEXT: {{\[\[}}0.0000, 2.0000],
// EAGER-NEXT: [1.0000, 3.0000]]
// EAGER-NEXT: name=packed, {{.*}} shape=(2, 2), stride=(2, 1), dtype=f32, space=global
// EAGER-NEXT: {{\[\[}}0.0000, 2.0000],
// EAGER-NEXT: [1.0000, 3.0000]]
// EAGER-NEXT: name=row, {{.*}} shape=(2), {{.*}} block=(0, 0, 0)
// EAGER-NEXT: [0.0000, 2.0000]
// EAGER-NEXT: name=cells, {{.*}} at=graph.cu:15 exit
// EAGER-NEXT: {{\[\[}}0.0000, 4.0000],
// EAGER-NEXT: [2.0000, 6.0000]]
// EAGER-NEXT: name=python, {{.*}} dtype=bf16
// EAGER-NEXT: {{\[\[}}0.0000, 4.0000],
// EAGER-NEXT: [2.0000, 6.0000]]
// EAGER-NEXT: eager: {{\[\[}}0.0, 4.0], [2.0, 6.0]]

// CHECK: captured
// CHECK-NEXT: name=x,
// CHECK-NEXT: {{\[\[}}1.0000, 3.0000],
// CHECK: name=packed,
// CHECK-NEXT: {{\[\[}}1.0000, 3.0000],
// CHECK: name=row,
// CHECK-NEXT: [1.0000, 3.0000]
// CHECK-NEXT: name=cells,
// CHECK-NEXT: {{\[\[}}2.0000, 6.0000],
// CHECK: name=python,
// CHECK-NEXT: {{\[\[}}2.0000, 6.0000],
// CHECK: replayed: {{\[\[}}2.0, 6.0], [4.0, 8.0]]
// CHECK-NEXT: name=x,
// CHECK-NEXT: {{\[\[}}2.0000, 4.0000],
// CHECK: name=packed,
// CHECK-NEXT: {{\[\[}}2.0000, 4.0000],
// CHECK: name=row,
// CHECK-NEXT: [2.0000, 4.0000]
// CHECK-NEXT: name=cells,
// CHECK-NEXT: {{\[\[}} 4.0000, 8.0000],
// CHECK: name=python,
// CHECK-NEXT: {{\[\[}} 4.0000, 8.0000],
// CHECK: replayed: {{\[\[}}4.0, 8.0], [6.0, 10.0]]

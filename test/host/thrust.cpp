// Thrust's vectors, pointers, iterators and references, with the CPU for its device.
// REQUIRES: cuda
// RUN: %cxx %s -o %t -isystem %cuda_include/cccl -isystem %cuda_include -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP
// RUN: env DEBUG_PRINT_FORMAT=compact %t | FileCheck %s
#include <cuda/std/utility>
#include <thrust/complex.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/universal_vector.h>

int main() {
  thrust::host_vector<int> on_host{5, 6, 7, 8};
  const thrust::device_ptr<int> wrapped(on_host.data());
  [[debug_print(on_host, thrust::complex<float>(1, -2), wrapped[3])]];
  // CHECK: [5, 6, 7, 8, ]
  // CHECK-NEXT: = 1.0000-2.0000j
  // CHECK-NEXT: wrapped[3] = 8
  [[using debug_print: shape(2, 2), stride(1, 2)]] [[debug_print(wrapped, on_host.begin())]];
  // CHECK-COUNT-2: {{\[\[}}5, 7, ], [6, 8, ], ]
  [[using debug_print: shape(2), dtype(i16)]] [[debug_print(wrapped + 1)]];
  // CHECK: [6, 0, ]

  thrust::device_vector<int> v = on_host;
  const thrust::universal_vector<int> everywhere = on_host;
  [[debug_print(v, v[1], cuda::std::as_const(v).back(), everywhere, everywhere[2])]];
  // CHECK: [5, 6, 7, 8, ]
  // CHECK-NEXT: v[1] = 6
  // CHECK-NEXT: back() = 8
  // CHECK: [5, 6, 7, 8, ]
  // CHECK-NEXT: everywhere[2] = 7
  [[debug_print::shape(2), debug_print(v.data() + 1, v.begin() + 2, everywhere.data())]];
  // CHECK: [6, 7, ]
  // CHECK: [7, 8, ]
  // CHECK: [5, 6, ]
}

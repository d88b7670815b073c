// Thrust's vectors, pointers, iterators and references, in device memory.
// REQUIRES: cuda, slow
// RUN: %cuda %s -o %t
// GPU: env DEBUG_PRINT_FORMAT=compact %t | FileCheck %s
#include "gpu_test.h"

#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/universal_vector.h>

__global__ void
take([[debug_print::shape(2), debug_print::at(init)]] thrust::device_ptr<int> given) {
  [[debug_print("in a kernel", given[2])]];
}

int main() {
  const thrust::host_vector<int> on_host(std::vector<int>{5, 6, 7, 8});
  thrust::device_vector<int> v = on_host;
  const thrust::universal_vector<int> everywhere = on_host;
  [[debug_print(v, v[1], std::as_const(v).back(), everywhere, everywhere[2])]];
  // CHECK: [5, 6, 7, 8, ]
  // CHECK-NEXT: v[1] = 6
  // CHECK-NEXT: back() = 8
  // CHECK: [5, 6, 7, 8, ]
  // CHECK-NEXT: everywhere[2] = 7
  [[debug_print::shape(2), debug_print(v.data() + 1, v.begin() + 2, everywhere.data())]];
  // CHECK: [6, 7, ]
  // CHECK: [7, 8, ]
  // CHECK: [5, 6, ]
  take<<<1, 1>>>(v.data());
  // CHECK: [5, 6, ]
  // CHECK-NEXT: in a kernel = 7
  finish("thrust");
}

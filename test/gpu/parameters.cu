// A kernel's tensor parameters, as the whole grid sees them, however the kernel is launched.
// RUN: %cuda %s %S/Inputs/launcher.cu -o %t -L%cuda_lib/stubs -lcuda
// RUN: %cuda %s %S/Inputs/launcher.cu -o %t.static -L%cuda_lib/stubs -lcuda %static_cudart
// GPU: %t 2>&1 | FileCheck %s --implicit-check-not=name=
// GPU: %t.static 2>&1 | FileCheck %s --implicit-check-not=name=
// GPU: compute-sanitizer --report-api-errors no --error-exitcode=1 %t 2>&1 | FileCheck %s
#include "gpu_test.h"

#include <cuda.h>

// The last block is the slowest, and the first has long finished by then.
__global__ void add([[debug_print::shape(n)]] int* sums, [[debug_print::shape(n)]] const int* terms,
                    int n) {
  spin(5 * blockIdx.x);
  sums[blockIdx.x] += terms[blockIdx.x] * n;
}

template <class T>
[[debug_print]] __global__ void all([[debug_print::shape(rows, 1000)]] T* big, int rows,
                                    dim3 extra) {
  if (big != nullptr && rows == 100)
    big[(blockIdx.x * 1000) + extra.x] = NAN;
}

__device__ unsigned all_threads() { return gridDim.x * blockDim.x; }

__global__ void by_helper([[using debug_print: shape(all_threads()), at(init)]] const int* each,
                          int* out) {
  *out = *each;
}

__global__ void by_grid([[using debug_print: shape(gridDim.x * blockDim.x), at(exit)]] int* whole,
                        [[using debug_print: shape(blockIdx.x + 1), at(init)]] const int* own) {
  whole[(blockIdx.x * blockDim.x) + threadIdx.x] = *own;
}

void launch_elsewhere(const void* kernel, void** arguments);

int main() {
  int* sums = ramp<int>(4);
  const int* terms = to_device<int>({1, 1, 1, 1});
  int n = 4;
  void* arguments[] = {&sums, &terms, &n};
  const auto* kernel = reinterpret_cast<const void*>(add);

  // CHECK: name=sums, {{.*}} space=global, at=parameters.cu:{{[0-9]+}} init, kernel=add, launch=0
  // CHECK-NEXT: [0, 1, 2, 3]
  // CHECK-NEXT: name=terms, {{.*}} init, kernel=add, launch=0
  // CHECK-NEXT: [1, 1, 1, 1]
  // CHECK-NEXT: name=sums, {{.*}} exit, kernel=add, launch=0
  // CHECK-NEXT: [4, 5, 6, 7]
  add<<<4, 1>>>(sums, terms, n);
  // CHECK-COUNT-3: name={{.*}} launch=1
  // CHECK-NEXT: [ 8, 9, 10, 11]
  launch_elsewhere(kernel, arguments);
  // CHECK-COUNT-3: name={{.*}} launch=2
  // CHECK-NEXT: [12, 13, 14, 15]
  cudaLaunchConfig_t config{};
  config.gridDim = 4;
  config.blockDim = 1;
  must(cudaLaunchKernelEx(&config, add, sums, terms, n));
  // CHECK-COUNT-3: name={{.*}} launch=3
  // CHECK-NEXT: [16, 17, 18, 19]
  must(cudaLaunchCooperativeKernel(kernel, 4, 1, arguments));
  // CHECK-COUNT-3: name={{.*}} launch=4
  // CHECK-NEXT: [20, 21, 22, 23]
  // CHECK-NEXT: done: launches
  cudaFunction_t function = nullptr;
  must(cudaGetFuncBySymbol(&function, kernel));
  cuLaunchKernel(function, 4, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
  finish("launches");

  // CHECK: name=big, {{.*}} shape=(100, 1000), {{.*}} init, kernel=all, launch=0
  // CHECK: stats: count=100000, min=0.0000, max=99999.0000, mean=49999.5000, nan=0, inf=0
  // CHECK-NEXT: rows = 100 ({{.*}} init, block=(0, 0, 0), thread=(0, 0, 0), kernel=all, launch=0)
  // CHECK-NEXT: extra = {x=7, y=1, z=1}
  // CHECK-NEXT: name=big, {{.*}} exit
  // CHECK: stats: count=100000, {{.*}} nan=100 (first at [0, 7]), inf=0
  float* big = ramp<float>(100000);
  all<<<100, 96>>>(big, 100, dim3(7));
  finish("all");

  // CHECK-COUNT-2: name=big, {{.*}} not read: the shape and strides reach outside the allocation
  // CHECK-COUNT-2: name=big, {{.*}} not read: the pointer is null
  // CHECK-COUNT-2: name=big, {{.*}} not read: the memory is freed
  // CHECK-NEXT: done: bad views
  all<<<1, 1>>>(big, 101, dim3());
  all<float><<<1, 1>>>(nullptr, 4096, dim3());
  must(cudaFree(big));
  all<<<1, 1>>>(big, 99, dim3());
  finish("bad views");

  // CHECK-NEXT: name=own, {{.*}} shape=(1), {{.*}} block=(0, 0, 0)
  // CHECK-NEXT: [1]
  // CHECK-NEXT: name=whole, {{.*}} shape=(6), {{.*}} exit, kernel=by_grid
  // CHECK-NEXT: [1, 1, 1, 1, 1, 1]
  by_grid<<<3, 2>>>(ramp<int>(6), terms);
  // CHECK-NEXT: name=each, {{.*}} shape=(4), {{.*}} kernel=by_helper
  // CHECK-NEXT: [1, 1, 1, 1]
  by_helper<<<2, 2>>>(terms, sums);
  finish("by grid");
}

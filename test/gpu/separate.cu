// With relocatable device code, nvlink removes kernels and renames those with internal linkage.
// RUN: %cuda %rdc %s %S/Inputs/callee.cu -DWITH_CALLEE -o %t
// RUN: %cuda %rdc %s -o %t.alone
// GPU: %t 2>&1 | FileCheck %s --check-prefixes=CHECK,CALLEE --implicit-check-not=debug_print:
// GPU: %t.alone 2>&1 | FileCheck %s --implicit-check-not=debug_print:
#include "gpu_test.h"

__global__ void add([[debug_print::shape(2)]] int* a) { a[threadIdx.x] += 10; }

namespace {
__global__ void unnamed(const int* a) { [[debug_print(a[1])]]; }
} // namespace

#ifdef WITH_CALLEE
__device__ int twice(int value);
__global__ void caller(int* a) { *a = twice(*a); }
#endif

int main() {
  int* a = ramp<int>(2);
  // CHECK: name=a, {{.*}} init, kernel=add, launch=0
  // CHECK-NEXT: [0, 1]
  // CHECK-NEXT: name=a, {{.*}} exit, kernel=add, launch=0
  // CHECK-NEXT: [10, 11]
  // CHECK-NEXT: a[1] = 11 ({{.*}} kernel=unnamed, launch=0)
  // CALLEE-NEXT: value = 10 (callee.cu:{{.*}} kernel=caller, launch=0)
  // CHECK-NEXT: done: separate
  add<<<1, 2>>>(a);
  unnamed<<<1, 1>>>(a);
#ifdef WITH_CALLEE
  caller<<<1, 1>>>(a);
#endif
  finish("separate");
}

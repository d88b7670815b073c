// With relocatable device code, nvlink removes kernels and renames those with internal linkage.
// RUN: %cuda %rdc %s %S/Inputs/callee.cu -DWITH_CALLEE -o %t
// RUN: %cuda %rdc %s -o %t.alone
// GPU: %t 2>&1 | grep -v cudaLimitStackSize | FileCheck %s --check-prefixes=CHECK,CALLEE --implicit-check-not=debug_print:
// GPU: %t crowd 2>&1 | FileCheck %s --check-prefix=CROWD
// GPU: %t.alone 2>&1 | FileCheck %s --implicit-check-not=debug_print:

// An extensible whole program goes through nvlink too.
// RUN: %if nvcc %{ %cuda -ewp %s -o %t.whole %}
// GPU: %if nvcc %{ %t.whole 2>&1 | FileCheck %s --implicit-check-not=debug_print: %}

// PTX before 8.8 cannot limit one function's registers.
// DEFINE: %{old} = %rdc --cuda-feature=+ptx87 %s %S/Inputs/callee.cu -DWITH_CALLEE
// RUN: %if clang %{ %cuda %{old} -o %t.old %}
// RUN: %if clang %{ %plain_cuda %plugin %{old} -L%build/lib -ldebug_print -o %t.bare %}
// GPU: %if clang %{ %t.old crowd 2>&1 | grep -v cudaLimitStackSize | FileCheck %s --check-prefix=CROWD --implicit-check-not=debug_print: %}
// GPU: %if clang %{ %t.bare crowd 2>&1 | FileCheck %s --check-prefix=BARE --implicit-check-not=sum %}
// BARE: debug_print: annotations in relocatable code may print nothing
// BARE: done: crowd
#include "Inputs/callee.h"
#include "gpu_test.h"

__global__ void add([[debug_print::shape(2)]] int* a) { a[threadIdx.x] += 10; }

namespace {
__global__ void unnamed(const int* a) { [[debug_print(a[1])]]; }
} // namespace

#ifdef WITH_CALLEE
__global__ void caller(int* a) {
  *a = twice(*a);
  const parts result = changed({{1, 2}}, 1, {{7, 8, 9}}, true);
  [[debug_print(result.values)]];
}

__global__ void crowd(const int* one, int* out) { out[threadIdx.x] = hoard(one); }
#endif

int main(int argc, char** /*argv*/) {
  if (argc > 1) {
    // CROWD: sum = 1 (callee.cu:
    // CROWD-NEXT: sum = 25 (
    // CROWD-NEXT: done: crowd
#ifdef WITH_CALLEE
    crowd<<<1, 1024>>>(to_device<int>({1}), ramp<int>(1024));
#endif
    finish("crowd");
    return 0;
  }
  int* a = ramp<int>(2);
  // CHECK: name=a, {{.*}} init, kernel=add, launch=0
  // CHECK-NEXT: [0, 1]
  // CHECK-NEXT: name=a, {{.*}} exit, kernel=add, launch=0
  // CHECK-NEXT: [10, 11]
  // CHECK-NEXT: a[1] = 11 ({{.*}} kernel=unnamed, launch=0)
  // CALLEE-NEXT: value = 10 (callee.cu:{{.*}} kernel=caller, launch=0)
  // CALLEE-NEXT: index = 1 (
  // CALLEE-NEXT: name=result.values,
  // CALLEE-NEXT: [ 1.0000, -9.0000]
  // CHECK-NEXT: done: separate
  add<<<1, 2>>>(a);
  unnamed<<<1, 1>>>(a);
#ifdef WITH_CALLEE
  caller<<<1, 1>>>(a);
#endif
  finish("separate");
}

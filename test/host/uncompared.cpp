// A variable that cannot be compared at its exit says so, since an alias may have written it.
// RUN: %cxx %s -o %t -idirafter %dlpack
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=debug_print: --implicit-check-not=exit
#include <dlpack/dlpack.h>
#include <vector>
constexpr int large = (16 << 20) + 1;
float* volatile alias;

int main() {
  std::vector<float> storage(large);
  alias = storage.data();
  // CHECK: name=all,
  [[debug_print::shape(large)]] float* all = alias;
  // CHECK: name=told,
  [[using debug_print: shape(large), at(init)]] float* told = alias;
  // CHECK: name=few,
  [[debug_print::shape(4)]] float* few = alias;
  int64_t extent = 4;
  // CHECK: name=packed,
  [[debug_print]] const DLTensor packed{alias,   {kDLCPU, 0}, 1, {kDLFloat, 32, 1},
                                        &extent, nullptr,     0};
  storage[1] = 5;
  // CHECK: name=few, {{.*}} exit
  // CHECK-NEXT: [0.0000, 5.0000, 0.0000, 0.0000]
}
// CHECK: debug_print: all (uncompared.cpp:13) cannot be compared at its exit, {{.*}} give it at(exit)
// CHECK-NEXT: debug_print: packed (uncompared.cpp:{{[0-9]+}}) cannot be compared {{.*}}

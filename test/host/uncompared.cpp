// A variable that cannot be compared at its exit says so, since an alias may have written it.
// RUN: %cxx %s -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=debug_print: --implicit-check-not=exit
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
  storage[1] = 5;
  // CHECK: name=few, {{.*}} exit
  // CHECK-NEXT: [0.0000, 5.0000, 0.0000, 0.0000]
}
// CHECK: debug_print: all (uncompared.cpp:13) has no exit record, {{.*}} give it at(exit) or at(init)

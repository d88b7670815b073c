// std::span, which needs C++20.
// REDEFINE: %{standard} = 20
// RUN: %cxx %s -o %t && %t | FileCheck %s
#include <span>

int main() {
  int values[] = {1, 2, 3, 4};
  [[debug_print]] const std::span<int> tail = std::span(values).subspan(1);
  tail[0] = 9;
  // CHECK: name=tail, {{.*}} shape=(3), stride=(1), dtype=i32, {{.*}} init
  // CHECK-NEXT: [2, 3, 4]
  // CHECK-NEXT: name=tail, {{.*}} exit
  // CHECK-NEXT: [9, 3, 4]
}

// The host's code calls the runtime once for each moment, and nothing is left of the attribute.
// RUN: %clang -std=c++17 -O2 -S -emit-llvm %plugin %s -o - | FileCheck %s --implicit-check-not=llvm.var.annotation
// Macros of the user's do not reach the injected headers.
// RUN: %clang -std=c++17 -fsyntax-only -Wall -Wextra -Wpedantic -Werror -DN=4 -DT=float -Dstride=1 %plugin %s

int produce();

constexpr int folded(int n) {
  [[debug_print]] int total = n;
  total *= 2;
  return total;
}

// CHECK-LABEL: define {{.*}} @_Z8constantv
// CHECK-NEXT: ret i32 6
int constant() {
  constexpr int value = folded(3);
  return value;
}

// CHECK-LABEL: define {{.*}} @_Z4oncev
// CHECK: call {{.*}} @_Z7producev
// CHECK-NOT: @_Z7producev
// CHECK: call void @{{.*(debug_print_dump_v1|dump_)}}
// CHECK-NOT: @_Z7producev
// CHECK: ret i32
int once() {
  [[debug_print]] const int value = produce();
  return value;
}

// CHECK: call void @debug_print_register_v1

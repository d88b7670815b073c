// What only the types can tell is reported at the annotation, and the user's own errors stay put.
// RUN: not %clang -std=c++17 -fsyntax-only %plugin %s 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:
// RUN: not %clang -std=c++14 -fsyntax-only %plugin %s 2>&1 | FileCheck %s --check-prefix=OLD
// OLD: error: debug_print needs C++17 or later; compile with -std=c++17
// clang-format off

class opaque {
  int secret = 0;
};

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: debug_print prints only the address of a pointer; add debug_print::shape
void pointer([[debug_print]] float* p) {}

void unprintable(void* raw, int n) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: debug_print cannot print this type; specialize debug_print::tensor_traits
  [[debug_print]] opaque object;
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: debug_print cannot print this type{{.*}} debug_print::dtype
  [[debug_print::shape(n), debug_print(raw)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: debug_print::shape and debug_print::dtype view a pointer or an array
  [[debug_print::shape(2), debug_print(n)]];
  // CHECK: :[[@LINE+1]]:20: error: use of undeclared identifier 'typo'
  [[debug_print(n, typo)]];
}

// CHECK: :[[@LINE+1]]:45: error: use of undeclared identifier 'missing'
int columns([[debug_print]] int n) { return missing; }

// On a function, what cannot be printed is passed over, and a pointer is just an address.
[[debug_print]] void lenient(opaque object, float* p, void (*callback)(int)) {}

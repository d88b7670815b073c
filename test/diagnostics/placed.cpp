// A swizzle or a layout that cannot fit is an error at its annotation.
// RUN: not %clang -std=c++17 -fsyntax-only %plugin %s 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error:
// clang-format off

void misused(float* p, float (&narrow)[8][4], float (&stages)[2][4096], int (*wide)[8]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: debug_print::swizzle takes a width in bytes: 32, 64 or 128
  [[debug_print::swizzle(3), debug_print(narrow)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: a swizzled tile has rows of the swizzle's width
  [[debug_print::swizzle(32), debug_print(narrow)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: a swizzled tile has rows of the swizzle's width
  [[debug_print::swizzle(128), debug_print(stages)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: debug_print::swizzle views an array, or a pointer with debug_print::shape
  [[debug_print::swizzle(128), debug_print(p)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: debug_print::swizzle views {{.*}} whose elements divide 16 bytes
  [[debug_print::swizzle(128), debug_print::shape(8), debug_print(wide)]];

  const auto twice = [](long i) { return 2 * i; };
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: debug_print::layout needs debug_print::shape
  [[debug_print::layout(twice), debug_print(narrow)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: debug_print::layout needs {{.*}} an index for each extent
  [[debug_print::layout(twice), debug_print::shape(2, 2), debug_print(p)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: debug_print::layout needs {{.*}} no stride
  [[debug_print::layout(twice), debug_print::shape(2), debug_print::stride(1), debug_print(p)]];
}

// A fragment or a barrier that cannot fit is an error at its annotation.
// RUN: not %clang -std=c++17 -fsyntax-only %plugin %s 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error:
// clang-format off

void misused(float* p, float (&six)[6], float (&tiles)[2][3][4], unsigned (&words)[4], float (&wide)[132]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the last axis is not one thread's part of this fragment
  [[debug_print::fragment(mma_c), debug_print(six)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the last axis is not one thread's part of this fragment
  [[debug_print::fragment(wgmma_d), debug_print(wide)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the last axis is not one thread's part of this fragment
  [[debug_print::fragment(mma_b), debug_print::dtype(f16), debug_print(words)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: these registers do not say what they hold
  [[debug_print::fragment(mma_a), debug_print(words)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: debug_print::fragment views an array of numbers
  [[debug_print::fragment(mma_c), debug_print(p)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: debug_print::fragment views {{.*}} takes no coords
  [[debug_print::fragment(mma_c), debug_print::coords(tiles), debug_print(tiles)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: debug_print::dtype(mbarrier) views 64-bit words
  [[debug_print::dtype(mbarrier), debug_print(words)]];

  [[debug_print::fragment(mma_c), debug_print(tiles)]];
  [[debug_print::fragment(wgmma_d), debug_print(tiles)]];
  [[debug_print::fragment(mma_c), debug_print::shape(3, 2), debug_print(six)]];
  [[debug_print::fragment(wgmma_a), debug_print::dtype(e4m3), debug_print(words)]];
  [[debug_print::dtype(mbarrier), debug_print::shape(2), debug_print(words)]];
}

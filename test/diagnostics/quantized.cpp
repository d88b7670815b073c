// A mask, scales or blocks that cannot fit are an error at their annotation.
// RUN: split-file --leading-lines %s %t
// RUN: not %clang -std=c++17 -fsyntax-only %plugin %t/types.cpp 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error:
// RUN: not %clang -std=c++17 -fsyntax-only %plugin %t/words.cpp 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WORDS --implicit-check-not=error:
// clang-format off

//--- types.cpp
void misused(signed char (&codes)[4][64], float (&two)[4][2], float (&flat)[8], float (&tile)[512],
             unsigned char* bytes, double (&wide)[4][64], float one) {
  [[debug_print::scales(two, 32), debug_print(codes)]];
  [[debug_print::scales(flat, 32), debug_print(codes)]];
  [[debug_print::scales(tile, 16, interleaved), debug_print(codes)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the scales do not fit
  [[debug_print::scales(two, 16), debug_print(codes)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the scales do not fit
  [[debug_print::scales(flat, 32, interleaved), debug_print(codes)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the scales do not fit
  [[debug_print::dtype(e2m1), debug_print::scales(two, 32), debug_print(codes)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: scales must be {{.*}} as in scales(s, 32, e8m0)
  [[debug_print::scales(bytes, 32), debug_print(codes)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: scales must be a pointer or a tensor
  [[debug_print::scales(one, 32), debug_print(codes)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: debug_print::scales applies to a tensor of single numbers
  [[debug_print::scales(two, 32), debug_print(wide)]];

  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: debug_print::mask needs {{.*}} an index for each of its axes
  [[debug_print::mask([](int i) { return i < 2; }), debug_print(codes)]];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: debug_print::mask needs a tensor
  [[debug_print::mask([] { return true; }), debug_print(one)]];

  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: quantized blocks need rows of whole blocks
  [[debug_print::dtype(q4_0), debug_print(codes)]];
}

//--- words.cpp
void misspelled(signed char (&codes)[64], float* s) {
  // WORDS: :[[@LINE+1]]:{{[0-9]+}}: error: 'debug_print::scales' needs scales and how many elements share each
  [[debug_print::scales(s), debug_print(codes)]];
  // WORDS: :[[@LINE+1]]:{{[0-9]+}}: error: 'debug_print::scales' needs scales and how many elements share each
  [[debug_print::scales(s, 0), debug_print(codes)]];
  // WORDS: :[[@LINE+1]]:{{[0-9]+}}: error: 'swizzled' is not a choice for 'debug_print::scales'; use e8m0, {{.*}} or interleaved
  [[debug_print::scales(s, 32, swizzled), debug_print(codes)]];
  // WORDS: :[[@LINE+1]]:{{[0-9]+}}: error: 'debug_print::scales' needs one type at most
  [[debug_print::scales(s, 32, e8m0, f32), debug_print(codes)]];
}

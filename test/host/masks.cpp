// debug_print::mask: what is not data prints as _, and triggers, statistics and diff skip it.
// RUN: %cxx %s -o %t && %t | FileCheck %s
// RUN: env DEBUG_PRINT_FORMAT=stats %t | FileCheck %s --check-prefix=STATS
// RUN: env DEBUG_PRINT_TRIGGER=nan %t | FileCheck %s --check-prefix=QUIET --implicit-check-not=name=
// RUN: env DEBUG_PRINT_TRIGGER=nan %t spoil | FileCheck %s --check-prefix=LOUD
//
// RUN: env DEBUG_PRINT_NAME=tile DEBUG_PRINT_TRACE=%t.a %t
// RUN: env DEBUG_PRINT_NAME=tile DEBUG_PRINT_TRACE=%t.b %t pad
// RUN: env DEBUG_PRINT_NAME=tile DEBUG_PRINT_TRACE=%t.c %t narrow
// RUN: env DEBUG_PRINT_NAME=tile DEBUG_PRINT_TRACE=%t.d %t spoil
// RUN: debug-print diff %t.a %t.b && debug-print diff %t.a %t.c && debug-print diff --auto %t.c %t.a
// RUN: not debug-print diff %t.a %t.d
// RUN: debug-print show %t.a --slice=1:,1: --owners=1 | FileCheck %s --check-prefix=SHOWN
// RUN: debug-print export %t.a -o %t.npz 2>&1 | FileCheck %s --check-prefix=EXPORTED
#include <sys/mman.h>

#include <cmath>
#include <complex>
#include <cstdio>
#include <string>
#include <vector>

namespace {

struct point {
  float x;
  int y;
};

bool is_even(long i) { return i % 2 == 0; }

} // namespace

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  const float padding = mode == "pad" ? 7 : NAN;
  const int columns = mode == "narrow" ? 1 : 2;
  const float tile[2][3] = {{1, 2, padding}, {3, mode == "spoil" ? NAN : 6, padding}};
  [[debug_print::mask([&](int, int j) { return j < columns; }), debug_print(tile)]];
  // CHECK: name=tile, {{.*}} shape=(2, 3), stride=(3, 1), dtype=f32
  // CHECK-NEXT: {{\[\[}}1.0000, 2.0000, _],
  // CHECK-NEXT: [3.0000, 6.0000, _]]
  // STATS: stats: count=4, masked=2, min=1.0000, max=6.0000, mean=3.0000, nan=0, inf=0
  // LOUD: name=tile, {{.*}} offender=nan at [1, 1]
  // SHOWN: {{\[\[}}6.0000, _]]
  // EXPORTED: 1 record with a mask; masked elements are written as zero bits

  const point points[] = {{1, 2}, {NAN, 4}, {5, 6}};
  [[debug_print::mask(is_even), debug_print(points)]];
  // CHECK: [{x=1.0000, y=2}, _, {x=5.0000, y=6}]
  const std::vector<std::complex<double>> waves = {{1, 2}, {NAN, NAN}};
  [[debug_print::mask(is_even), debug_print(waves)]];
  // CHECK: [1.0000+2.0000j, _]
  const unsigned char nibbles[] = {0x21, 0xf7};
  [[using debug_print: dtype(u4), mask(is_even)]] [[debug_print(nibbles)]];
  // CHECK: [1, _, 7, _]

  {
    int used = 1;
    [[debug_print::mask([&](long i) { return i < used; })]] long stack[3] = {1, 2, 3};
    stack[used++] = 9;
    // CHECK: name=stack, {{.*}} init
    // CHECK-NEXT: [1, _, _]
    // CHECK: name=stack, {{.*}} exit
    // CHECK-NEXT: [1, 9, _]
  }

  // A masked element is not read, so it need not exist.
  auto* pages = static_cast<short*>(
      mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  munmap(pages + 2048, 4096);
  const short* edge = pages + 2046;
  [[debug_print::shape(4), debug_print::mask([](int i) { return i < 2; }), debug_print(edge)]];
  // CHECK: [0, 0, _, _]
  [[debug_print::shape(4), debug_print::mask([](int i) { return i < 3; }), debug_print(edge)]];
  // CHECK: not read: the memory is freed
  std::puts("done");
  // QUIET: done
}

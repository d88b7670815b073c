// When a trace is missing or empty, "not instrumented", "not reached" and "filtered out" can be
// told apart.
// RUN: rm -f %t.trace && %clang -Wno-unknown-attributes %s -o %t.plain
// RUN: env DEBUG_PRINT_TRACE=%t.trace DEBUG_PRINT_SITES=1 %t.plain 2>&1 | count 0
// RUN: not debug-print show %t.trace 2>&1 | FileCheck %s --check-prefix=PLAIN
// PLAIN: cannot open {{.*}}.trace: No such file

// RUN: %cxx %s -o %t
// RUN: env DEBUG_PRINT_TRACE=%t.trace DEBUG_PRINT_HIT=5 %t 2>&1 | FileCheck %s
// RUN: debug-print show %t.trace 2>&1 | FileCheck %s --check-prefix=EMPTY
// CHECK: the filters matched nothing; the program has 2 annotated sites
// CHECK-NEXT: sums: filtered out
// CHECK-NEXT: rare: not reached
// EMPTY: holds no records

// RUN: env DEBUG_PRINT_TRACE=%t.trace %t
// RUN: debug-print summary %t.trace | FileCheck %s --check-prefix=SUMMARY
// SUMMARY: T0 sums i32 (2) 8 output S0 2 0 to 1 0

int main(int argc, char** /*argv*/) {
  [[debug_print]] int sums[2] = {};
  sums[1] += argc;
  if (argc > 1) {
    [[debug_print]] const int rare = argc;
    return rare;
  }
  return sums[0];
}

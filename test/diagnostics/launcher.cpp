// Under other compilers, the launcher gives the warning that Clang gives by itself.
// RUN: debug-print g++ -std=c++17 -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning:

// CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: warning: debug_print prints only the address of a pointer
void pointers([[debug_print]] float* bare, [[debug_print::shape(2)]] float* shaped) {
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: warning: debug_print prints only the address of a pointer
  [[debug_print(shaped, shaped[0])]];
  [[debug_print]] float* several[] = {bare, shaped};
}

[[debug_print]] void implied(float* /*unnamed*/, float* named) { *named = 1; }

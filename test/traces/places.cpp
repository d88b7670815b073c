// Records that have no value are stored, shown and compared like any other.
// RUN: %cxx %s -o %t
// RUN: env DEBUG_PRINT_TRACE=%t.trace %t
// RUN: debug-print show %t.trace 2>&1 | FileCheck %s
// RUN: debug-print diff %t.trace %t.trace
// RUN: debug-print summary %t.trace > /dev/null
// RUN: debug-print report %t.trace -o %t.html
// RUN: debug-print export %t.trace -o %t.npz

void take(int /*count*/) {}

int main() {
  // CHECK: here (places.cpp:[[@LINE+1]])
  [[debug_print("here")]];
  // CHECK-NEXT: take(3) (places.cpp:[[@LINE+2]])
  // CHECK-NEXT: 3 = 3
  [[debug_print]] take(3);
  // CHECK-NOT: debug-print:
}

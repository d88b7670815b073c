// DEBUG_PRINT_LAST holds records back, past any limit, until one offends.
// RUN: %cxx %s -o %t
// RUN: env DEBUG_PRINT_LAST=3 %t 2>&1 | FileCheck %s --allow-empty --implicit-check-not={{.}} --check-prefix=QUIET
// QUIET-NOT: {{.}}
// RUN: env DEBUG_PRINT_LAST=3 DEBUG_PRINT_TRIGGER=nan %t 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: DEBUG_PRINT_TRIGGER found nothing in {{[0-9]+}} values
// RUN: env DEBUG_PRINT_LAST=3 DEBUG_PRINT_TRIGGER=inf %t 2>&1 | FileCheck %s --check-prefixes=CHECK,KEPT,ON
// RUN: env DEBUG_PRINT_LAST=3 DEBUG_PRINT_TRIGGER=inf DEBUG_PRINT_STOP=1 DEBUG_PRINT_TRACE=%t.trace not %t
// RUN: debug-print show %t.trace | FileCheck %s --check-prefix=KEPT
// CHECK: checks only the threads that dump
// CHECK-NEXT: DEBUG_PRINT_LAST kept the last 3 of 257 records
// KEPT-NOT: step = 126
// KEPT: name=pair, {{.*}} space=host, at=
// KEPT-NEXT: [1.0000e+00, 1.7014e+38]
// KEPT-NEXT: step = 127
// KEPT-NEXT: name=pair, {{.*}} offender=inf at [1]
// KEPT-NEXT: [1.0000, inf]
// ON-NEXT: later records are not checked
// KEPT-NOT: {{.}}
#include <cmath>

int main() {
  [[debug_print::at(write)]] float unwritten;
  unwritten = INFINITY;
  float pair[2] = {1, 1};
  for (int step = 0; step < 200; ++step) {
    pair[1] *= 2;
    [[debug_print(step)]];
    [[debug_print(pair)]];
  }
}

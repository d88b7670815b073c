// A trigger says what it leaves unchecked, whether or not it finds something.
// RUN: %cxx %s -o %t
// RUN: env DEBUG_PRINT_TRIGGER=nan %t 2>&1 | FileCheck %s
// RUN: env DEBUG_PRINT_TRIGGER=nan DEBUG_PRINT_STOP=1 not %t 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,STOP
// CHECK: DEBUG_PRINT_TRIGGER skips storage that may be unwritten {{.*}} add ,all
// CHECK-NEXT: effect = nan
// STOP-NEXT: stopped by DEBUG_PRINT_STOP

// RUN: env DEBUG_PRINT_TRIGGER=nan,all %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ALL --implicit-check-not=debug_print:
// ALL: cause = nan
// ALL-NEXT: effect = nan

// RUN: env DEBUG_PRINT_STOP=1 %t 2>&1 | FileCheck %s --check-prefix=ALONE
// ALONE: DEBUG_PRINT_STOP does nothing without a trigger
#include <cmath>

int main() {
  [[debug_print::at(write)]] float cause;
  cause = NAN;
  [[debug_print]] const float effect = cause * 2;
}

// A wildcard's site that a trigger or a name has quietened follows a change of the options.
// RUN: env DEBUG_PRINT_ADD='halve:h*' %cxx %s -o %t
// RUN: %t | FileCheck %s --match-full-lines --implicit-check-not=half
#include <debug_print/c_api.h>

static float halve(float whole) {
  const float half = whole / 2;
  return half;
}

int main() {
  debug_print_set_option("DEBUG_PRINT_TRIGGER", "abs>10");
  // CHECK: half = 20.0000 ({{.*}} init)
  halve(2);
  halve(40);
  debug_print_set_option("DEBUG_PRINT_TRIGGER", nullptr);
  // CHECK: half = 2.0000 {{.*}}
  halve(4);
  debug_print_set_option("DEBUG_PRINT_NAME", "other");
  halve(6);
  debug_print_set_option("DEBUG_PRINT_NAME", nullptr);
  // CHECK: half = 4.0000 {{.*}}
  halve(8);
}

// Names select as they are typed, live and from a trace.
// RUN: %cxx %s -o %t && env DEBUG_PRINT_TRACE=%t.trace %t
// RUN: env DEBUG_PRINT_NAME='größe, layer 1' %t | FileCheck %s --implicit-check-not==
// RUN: env DEBUG_PRINT_NAME=./names.cpp:10 %t | FileCheck %s --implicit-check-not==
// RUN: debug-print show %t.trace --name ./names.cpp:10 | FileCheck %s --implicit-check-not==
// RUN: debug-print show %t.trace --name 'größe, layer 1' --name other \
// RUN:   | FileCheck %s --check-prefixes=CHECK,OTHER --implicit-check-not==

int main() {
  [[debug_print("größe, layer 1")]] const int first = 1;
  [[debug_print("größe, layer 2")]] const int second = 2;
  [[debug_print]] const int other = 3;
}

// CHECK: größe, layer 1 = 1
// OTHER: other = 3

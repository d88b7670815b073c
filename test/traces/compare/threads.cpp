// Runs whose host threads are scheduled differently compare equal, and a wrong value still shows.
// RUN: %cxx %s -pthread -o %t
// RUN: env DEBUG_PRINT_TRACE=%t.a %t 1 2 && env DEBUG_PRINT_TRACE=%t.b %t 2 1
// RUN: debug-print diff %t.a %t.b 2>&1 | FileCheck %s
// CHECK: several host threads dump shared, so its records are paired by their values
// CHECK-NEXT: no difference in 12 pairs

// RUN: env DEBUG_PRINT_NAME='worker 1' DEBUG_PRINT_TRACE=%t.c %t 1 2
// RUN: env DEBUG_PRINT_NAME='worker 1' DEBUG_PRINT_TRACE=%t.d %t 2 1
// RUN: debug-print diff %t.c %t.d 2>&1 | FileCheck %s --check-prefix=TITLE
// RUN: debug-print diff %t.a %t.b --name 'worker 1' 2>&1 | FileCheck %s --check-prefix=TITLE
// TITLE-NOT: paired by their values
// TITLE: no difference in 3 pairs

// RUN: env DEBUG_PRINT_TRACE=%t.b %t 2 1 wrong
// RUN: not debug-print diff %t.a %t.b | FileCheck %s --check-prefix=WRONG
// WRONG: first divergence: shared
// WRONG: A: 21.0
// WRONG-NEXT: B: 21.25
// WRONG: 1 of 12 pairs differ; 0 records only in A, 0 only in B
#include <string>
#include <thread>

namespace {

void work(int id, bool is_wrong) {
  for (int i = 0; i < 3; ++i) {
    [[debug_print("worker " + std::to_string(id))]] const int value = (10 * id) + i;
    [[debug_print]] const double shared = value + (is_wrong && value == 21 ? 0.25 : 0);
  }
}

} // namespace

int main(int argc, char** argv) {
  std::thread(work, std::stoi(argv[1]), argc > 3).join();
  std::thread(work, std::stoi(argv[2]), argc > 3).join();
}

// Runs whose host threads are scheduled differently compare equal, one title at a time.
// RUN: %cxx %s -pthread -o %t
// RUN: env DEBUG_PRINT_NAME='worker 1' DEBUG_PRINT_TRACE=%t.a %t
// RUN: env DEBUG_PRINT_NAME='worker 1' DEBUG_PRINT_TRACE=%t.b %t reversed
// RUN: debug-print diff %t.a %t.b | FileCheck %s
// CHECK: no difference in 3 pairs

// The limit that the manual states: the threads share the count of passes.
// RUN: env DEBUG_PRINT_TRACE=%t.a %t && env DEBUG_PRINT_TRACE=%t.b %t reversed
// RUN: not debug-print diff %t.a %t.b --name 'worker 1' | FileCheck %s --check-prefix=SHARED
// SHARED: first unpaired record
#include <string>
#include <thread>

namespace {

void work(int id) {
  for (int i = 0; i < 3; ++i) {
    [[debug_print("worker " + std::to_string(id))]] const int value = (10 * id) + i;
  }
}

} // namespace

int main(int argc, char** /*argv*/) {
  std::thread(work, argc > 1 ? 2 : 1).join();
  std::thread(work, argc > 1 ? 1 : 2).join();
}

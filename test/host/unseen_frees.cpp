// A free is noticed however it is called, and a name alone does not end a variable.
// RUN: %cxx %s -o %t && %t | FileCheck %s
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>

namespace {

int* filled(int value) {
  auto* values = static_cast<int*>(std::malloc(2 * sizeof(int)));
  values[0] = values[1] = value;
  return values;
}

void (*volatile give_back)(void*) = std::free;

struct buffer {
  std::unique_ptr<int, void (*)(void*)> data{filled(5), std::free};
  void drop() { data.reset(); }
};

void through_pointers() {
  buffer owner;
  [[using debug_print: shape(2), at(exit)]] const int* deleted = owner.data.get();
  [[using debug_print: shape(2), at(exit)]] int* given = filled(6);
  give_back(given);
  owner.drop();
  // CHECK: name=given,
  // CHECK-NEXT: [6, 6]
  // CHECK: name=deleted,
  // CHECK-NEXT: [5, 5]
}

void in_place() {
  std::map<int, int> counts{{1, 1}};
  [[debug_print::at(exit)]] const int& count = counts[1];
  counts.insert({2, 2});
  counts[1] = 42;
  // CHECK: count = 42
}

void moved_on() {
  int* const first = filled(1);
  int* const second = filled(2);
  [[using debug_print: shape(2), at(write)]] int* current = first;
  current = second;
  std::free(first);
  current[0] = 8;
  // CHECK: name=current, {{.*}}:[[@LINE-1]] write{{.*}} not read: the memory is freed
}

struct chain {
  chain& next(int& count) {
    ++count;
    return *this;
  }
  void put(int /*count*/) const {}
};

} // namespace

int main() {
  through_pointers();
  in_place();
  moved_on();
  // CHECK: same free: 1
  std::printf("same free: %d\n", static_cast<int>(give_back == &std::free));

  int count = 1;
  // CHECK: count = 2
  [[debug_print]] chain().next(count).put(count);
}

// An annotation works wherever a variable can be declared.
// RUN: %cxx %s -o %t && env DEBUG_PRINT_FORMAT=compact %t | FileCheck %s --implicit-check-not=" = "
#include "Inputs/annotated.h"

#include <cstdio>
#include <utility>

namespace {

template <class T> struct holder {
  T apply(T seed) const {
    const auto twice = [](auto value) {
      [[debug_print]] auto doubled = value * 2;
      return doubled;
    };
    return twice(seed);
  }
  holder([[debug_print]] T start) : first{start}, second(start + 1) {}
  T operator()([[debug_print]] T operand) const noexcept { return operand; }
  T first;
  T second;
};

template <class T, int N> int pick(T value) {
  if constexpr (N > 0) {
    [[debug_print]] T taken = value;
    return static_cast<int>(taken);
  } else {
    [[debug_print]] T discarded = value;
    return static_cast<int>(discarded);
  }
}

int next_id() {
  static int id = 0;
  return ++id;
}

void templates() {
  // CHECK: start = 3
  // CHECK-NEXT: doubled = 8
  // CHECK-NEXT: operand = 9
  const holder<int> numbers(3);
  numbers.apply(4);
  numbers(9);
  // CHECK-NEXT: taken = 7
  // CHECK-NEXT: taken = 7.5000
  pick<int, 1>(7);
  pick<float, 1>(7.5F);
  // CHECK-NEXT: in_header = 6
  triple(2);
  // The initializer runs once.
  // CHECK-NEXT: id = 1
  // CHECK-NEXT: next_id() = 2
  [[debug_print, maybe_unused]] const int id = next_id();
  [[debug_print(next_id())]];
}

void declarators() {
  // CHECK-NEXT: a = 1
  // CHECK-NEXT: b = true
  // CHECK-NEXT: c = 3
  [[debug_print]] const int a = 1;
  [[debug_print]] const bool b = a < 2;
  const int quiet = 2, c [[debug_print]] = quiet + a, also_quiet = c > quiet;
  // CHECK-NEXT: pair: left = 4
  // CHECK-NEXT: pair: right = 1.5000
  [[debug_print("pair")]] const auto [left, right] = std::pair<int, double>(3 + also_quiet, 1.5);
  // CHECK-NEXT: alias = 4
  [[debug_print]] const int& alias = left;
  // Each is shown as its own initializer left it.
  // CHECK-NEXT: early = 1
  // CHECK-NEXT: late = 1
  [[debug_print::at(init)]] int early = 1, late = early++;
  std::printf("%d %g %d %d %d\n", b, right, alias, early, late);
  // CHECK-NEXT: 1 1.5 4 2 1
}

void control_statements(int selector) {
  // CHECK-NEXT: found = 5
  // CHECK-NEXT: then
  if ([[debug_print]] const int found = 5; found > 1)
    std::puts("then");
  else
    std::puts("else");
  // CHECK-NEXT: zero = 0
  // CHECK-NEXT: else
  if ([[debug_print]] const int zero = selector - 1)
    std::puts("then");
  else
    std::puts("else");
  // CHECK-NEXT: i = 0
  // CHECK-NEXT: i = 2
#pragma GCC unroll 2
  for ([[debug_print]] int i = 0; i < 2; ++i)
    if (i == 0)
      continue;
  // CHECK-NEXT: item = 8
  // CHECK-NEXT: item = 9
  const int items[] = {8, 9};
  for ([[debug_print]] const int item : items)
    selector += 0 * item;
  // CHECK-NEXT: left = 1
  // CHECK-NEXT: left = 0
  int count = 2;
  while ([[debug_print]] const int left = --count)
    selector += left - 1;
  // CHECK-NEXT: key = 1
  // CHECK-NEXT: unset = 11
  // CHECK-NEXT: last = 12
  switch ([[debug_print]] const int key = selector; key) {
  case 1:
    [[debug_print]] int unset;
    unset = 11;
    [[fallthrough]];
  default:
    [[debug_print]] const int last = 12;
    count += last;
  }
  // CHECK-NEXT: count = 12
  // CHECK-NEXT: alone = 13
  if (count > 0)
    [[debug_print(count)]];
  else
    std::puts("wrong");
  if (count > 0) [[debug_print, maybe_unused]]
    const int alone = 13;
  else
    std::puts("wrong");
  // CHECK-NEXT: caught = 14
  try {
    throw 14;
  } catch ([[debug_print]] const int caught) {
    count = caught;
  }
}

constexpr int sum_to(int n) {
  [[debug_print]] int total = 0;
  for (int i = 1; i <= n; ++i)
    total += i;
  [[debug_print(n)]];
  return total;
}
static_assert(sum_to(4) == 10);

template <class... T> void pack([[debug_print]] T... values) { [[debug_print((values + 1)...)]]; }

} // namespace

int main(int argc, char** /*argv*/) {
  templates();
  declarators();
  control_statements(argc);
  // CHECK-NEXT: total = 0
  // CHECK-NEXT: n = 2
  // CHECK-NEXT: total = 3
  const int sum = sum_to(argc + 1);
  // CHECK-NEXT: values[0] = 3
  // CHECK-NEXT: values[1] = 0.5000
  // CHECK-NEXT: (values + 1)...[0] = 4
  // CHECK-NEXT: (values + 1)...[1] = 1.5000
  pack(sum, 0.5);
  // CHECK-NEXT: line [[@LINE+1]]
  std::printf("line %d\n", __LINE__);
}

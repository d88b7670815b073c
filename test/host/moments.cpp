// The default moments, and every way out of a scope.
// RUN: %cxx %s -o %t && %t | FileCheck %s --implicit-check-not=" = " --implicit-check-not=name=
#include <cstdio>
#include <stdexcept>
#include <utility>
#include <vector>

namespace {

int by_value(int value) { return value; }
void by_reference(int& value) { ++value; }
int sum(const int* values) { return values[0] + values[1]; }
void fill(int* values) { values[0] = 9; }

void only_read([[debug_print]] int n) {
  [[debug_print]] int values[2] = {1, 2};
  std::printf("%d %d\n", by_value(n) + sum(values), by_value(values[0]));
}

void written_in_many_ways() {
  [[debug_print]] int passed = 1;
  [[debug_print]] int aliased = 1;
  [[debug_print]] int shadowed = 1;
  [[debug_print]] int filled[2] = {1, 2};
  by_reference(passed);
  int* alias = &aliased;
  *alias = 5;
  fill(filled);
  [shadowed]() { return shadowed; }();
}

int leave_by(int how) {
  for (int pass = 0; pass < 1; ++pass) {
    [[debug_print]] int state;
    state = how;
    if (how == 1)
      return state += 10;
    if (how == 2)
      break;
    if (how == 3)
      continue;
    if (how == 4)
      goto out;
    if (how == 5)
      throw std::runtime_error("");
  }
out:
  return 0;
}

std::vector<int> returned() {
  [[debug_print]] std::vector<int> result;
  result.push_back(4);
  if (result.empty())
    return {};
  return result;
}

void released() {
  [[debug_print::at(exit)]] std::vector<int> moved{1, 2};
  const std::vector<int> taker = std::move(moved);
  [[debug_print::shape(2), debug_print::at(exit)]] int* owned = new int[2]{3, 4};
  delete[] owned;
  std::puts("released");
}

void walks(int n, [[debug_print::shape(n)]] int* cursor) {
  for (; n > 0; --n)
    *cursor++ = n;
}

void each_write() {
  [[debug_print::at(write)]] int total[1] = {0};
  for ([[debug_print::at(write)]] int i = 0; i < 2; ++i)
    total[0] += 5;
  const auto reset = [&] { fill(total); };
  reset();
  std::printf("%d\n", total[0]);
}

void conditional() {
  for (int i = 0; i < 4; ++i) {
    [[using debug_print: when(i == 2), at(init)]] const int square = i * i;
    [[debug_print::when(square > 4), debug_print(i)]];
    const int unwanted[] = {i};
    [[debug_print::when(i < 0), debug_print(unwanted)]];
  }
}

} // namespace

int main() {
  // CHECK: n = 4 (moments.cpp:{{[0-9]+}} init)
  // CHECK-NEXT: name=values, {{.*}} init
  // CHECK-NEXT: [1, 2]
  // CHECK-NEXT: 7 1
  only_read(4);

  // CHECK-NEXT: passed = 1
  // CHECK-NEXT: aliased = 1
  // CHECK-NEXT: shadowed = 1
  // CHECK-NEXT: name=filled, {{.*}} init
  // CHECK-NEXT: [1, 2]
  // CHECK-NEXT: name=filled, {{.*}} exit
  // CHECK-NEXT: [9, 2]
  // CHECK-NEXT: aliased = 5 ({{.*}} exit)
  // CHECK-NEXT: passed = 2 ({{.*}} exit)
  written_in_many_ways();

  // CHECK-NEXT: state = 0 ({{.*}} exit)
  // CHECK-NEXT: state = 11 ({{.*}} exit)
  // CHECK-NEXT: state = 2 ({{.*}} exit)
  // CHECK-NEXT: state = 3 ({{.*}} exit)
  // CHECK-NEXT: state = 4 ({{.*}} exit)
  // CHECK-NEXT: state = 5 ({{.*}} exit)
  // CHECK-NEXT: caught
  try {
    for (int how = 0; how < 6; ++how)
      leave_by(how);
  } catch (const std::runtime_error&) {
    std::puts("caught");
  }

  // CHECK-NEXT: name=result, {{.*}} exit
  // CHECK-NEXT: [4]
  returned();

  // CHECK-NEXT: name=moved,
  // CHECK-NEXT: [1, 2]
  // CHECK-NEXT: name=owned,
  // CHECK-NEXT: [3, 4]
  // CHECK-NEXT: released
  released();

  // A pointer keeps its first address and extents.
  // CHECK-NEXT: name=cursor, addr=[[ADDRESS:0x[0-9a-f]+]], shape=(3), {{.*}} init
  // CHECK-NEXT: [0, 0, 0]
  // CHECK-NEXT: name=cursor, addr=[[ADDRESS]], shape=(3), {{.*}} exit
  // CHECK-NEXT: [3, 2, 1]
  int buffer[3] = {};
  walks(3, buffer);

  // CHECK-NEXT: name=total, {{.*}} at=moments.cpp:[[#LINE:]] write
  // CHECK-NEXT: [5]
  // CHECK-NEXT: i = 1 (moments.cpp:[[#LINE-1]] write)
  // CHECK-NEXT: name=total, {{.*}} at=moments.cpp:[[#LINE]] write
  // CHECK-NEXT: [10]
  // CHECK-NEXT: i = 2
  // CHECK-NEXT: name=total, {{.*}} at=moments.cpp:[[#LINE+1]] write
  // CHECK-NEXT: [9]
  // CHECK-NEXT: 9
  each_write();

  // CHECK-NEXT: square = 4
  // CHECK-NEXT: i = 3
  conditional();
}

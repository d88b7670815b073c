// No dump shows a freed or moved-from value, comes too early, or misses a write by another name.
// RUN: %cxx %s -o %t && env DEBUG_PRINT_FORMAT=compact %t \
// RUN:   | FileCheck %s --implicit-check-not=" = " --implicit-check-not=", ]"
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <sstream>
#include <utility>
#include <vector>

#define RETURN_IF(condition, value)                                                                \
  do {                                                                                             \
    if (condition)                                                                                 \
      return value;                                                                                \
  } while (0)
#define TAKE(to, from)                                                                             \
  do {                                                                                             \
    to = std::move(from);                                                                          \
    to.push_back(0);                                                                               \
  } while (0)

namespace {

using ints = std::vector<int>;

int* allocate() { return static_cast<int*>(std::calloc(1, sizeof(int))); }
void freeze(int* values) { values[0] = 1; }
void free_slot(int /*slot*/) {}

void frees() {
  {
    // CHECK: name=borrowed,
    // CHECK-NEXT: [1, ]
    int* owner = allocate();
    [[using debug_print: shape(1), at(exit)]] const int* borrowed = owner;
    owner[0] = 1;
    std::free(owner);
  }
  {
    // CHECK: [2, ]
    [[using debug_print: shape(1), at(exit)]] int* original = allocate();
    auto* copy = original;
    freeze(original);
    ++copy[0];
    std::free(copy);
  }
  {
    // CHECK: [3, ]
    ints items{3};
    [[using debug_print: shape(1), at(exit)]] const int* first = items.data();
    items.resize(1000);
  }
  {
    // CHECK: [4, ]
    [[using debug_print: shape(1), at(exit)]] int* raw = new int(0);
    const std::unique_ptr<int> owner(raw);
    *raw = 4;
  }
  {
    // CHECK: [5, ]
    [[using debug_print: shape(1), at(exit)]] int* later = allocate();
    const auto clean_up = [=] { std::free(later); };
    *later = 5;
    clean_up();
  }
  {
    // CHECK: [6, ]
    [[using debug_print: shape(1), at(write)]] int* cleared = allocate();
    *cleared = 6;
    std::free(cleared);
    cleared = nullptr;
  }
  {
    // CHECK: [-1, ]
    [[debug_print::shape(1), maybe_unused]] const int* outlives;
    const ints items{-1};
    outlives = items.data();
  }
  // CHECK: slot = 7
  [[debug_print::at(exit)]] int slot = 6;
  free_slot(slot);
  ++slot;
}

template <class T> void store(T&& values) { ints{std::forward<T>(values)}.clear(); }
template <class T> void pass_on([[debug_print::at(exit)]] T&& values, int* next) {
  store(std::forward<T>(values));
  if (next != nullptr)
    *next += 1;
}

ints in_parentheses() {
  [[debug_print::at(exit)]] ints result{10};
  return (result);
}

int checked(bool fails) {
  [[debug_print::at(exit)]] int total = 0;
  RETURN_IF(fails, total);
  total = 11;
  return 0;
}

struct holder {
  explicit holder([[debug_print]] ints given) : size(given.size()), kept(std::move(given)) {}
  std::size_t size;
  ints kept;
};

void moves() {
  // CHECK: [8, ]
  // CHECK: [9, ]
  pass_on(ints{8}, nullptr);
  ints lvalue{8};
  pass_on(lvalue, lvalue.data());
  // CHECK: [10, ]
  in_parentheses();
  // CHECK: total = 11
  checked(false);
  // CHECK: [12, ]
  const holder made(ints{12});
  // CHECK: [13, ]
  [[debug_print::at(exit)]] ints from{13};
  TAKE(lvalue, from);
  // CHECK: [14, ]
  [[debug_print::at(exit)]] ints cast{14};
  lvalue = static_cast<ints&&>(cast);
}

struct view {
  int* first;
  int& operator()(int i) const { return first[i]; }
};
struct two {
  int a, b;
};

void other_names(bool is_wanted) {
  // CHECK: whole = {a=1, b=2}
  // CHECK-NEXT: whole = {a=1, b=3}
  {
    [[debug_print]] two whole{1, 2};
    auto& [a, b] = whole;
    b += a;
  }
  // CHECK-NEXT: part = 4
  // CHECK-NEXT: part = 5
  {
    two whole{4, 0};
    [[debug_print]] int& part = whole.a;
    ++whole.a;
  }
  // CHECK-NEXT: found = 6
  // CHECK-NEXT: found = 7
  {
    [[debug_print]] int found = 6;
    if (int* address = &found)
      *address = 7;
  }
  // CHECK-NEXT: tested = {first=
  // CHECK-NEXT: tested = {first=0x0}
  int one = 1;
  [[debug_print]] view tested{&one};
  if (is_wanted && tested(0))
    tested.first = nullptr;
}

int next(int& count) { return ++count; }

int returns_it() {
  [[debug_print::at(write)]] int last = 14;
  return next(last);
}

auto counter([[debug_print::at(write)]] int& count) {
  return [&] { ++count; };
}

void writes() {
  // CHECK-NEXT: n = 8
  // CHECK-NEXT: pass
  // CHECK-NEXT: n = 9
  [[debug_print::at(write)]] int n = 7;
  while (next(n) < 9)
    std::puts("pass");
  // CHECK-NEXT: defined
  // CHECK-NEXT: n = 10
  const auto bump = [&n] { ++n; };
  std::puts("defined");
  bump();
  // CHECK-NEXT: n = 11
  // CHECK-NEXT: read
  std::istringstream text("11");
  if (text >> n)
    std::puts("read");
  // CHECK-NEXT: n = 12
  // CHECK-NEXT: yielded 12
  const int yielded = __extension__({ ++n; });
  std::printf("yielded %d\n", yielded);
  // CHECK-NEXT: last = 15
  returns_it();
  // CHECK-NEXT: count = 0
  // CHECK-NEXT: counted 1
  int count = 0;
  counter(count)();
  std::printf("counted %d\n", count);
}

} // namespace

int main() {
  frees();
  moves();
  other_names(true);
  writes();
  // CHECK-NEXT: status = 0
  [[debug_print]] int status;
  status = 0;
  std::exit(status);
}

// `exit` shows the last live values, whatever a callee is called and however a write is spelt.
// RUN: %cxx -O0 %s -o %t && env DEBUG_PRINT_FORMAT=compact %t \
// RUN:   | FileCheck %s --implicit-check-not=" = " --implicit-check-not=", ]"
// RUN: env DEBUG_PRINT_NAME=released %t | FileCheck %s --check-prefix=PLACE
#include <cstdio>
#include <cstdlib>
#include <map>
#include <queue>
#include <utility>
#include <vector>

// These have no body that the analysis could find.
extern "C" void compute_free_energy(const int* x, int* y) __asm__("add_to");
extern "C" void finish_with(int* values) __asm__("free");
extern "C" void add_to(const int* x, int* y) { *y += *x; }

namespace {

using ints = std::vector<int>;

int* allocate(int value) {
  auto* values = static_cast<int*>(std::malloc(sizeof(int)));
  *values = value;
  return values;
}
void mark_free(int* /*slots*/) {}
void matrix_free_apply(int* y) { *y += 1; }
void release(int* values) { std::free(values); }

void names_mean_nothing() {
  {
    // CHECK: [0, 42, ]
    int storage[2] = {};
    [[using debug_print: shape(2), at(exit)]] int* slots = storage;
    mark_free(slots);
    slots[1] = 42;
  }
  {
    // CHECK: [4, ]
    const int x = 2;
    int* const storage = allocate(1);
    [[using debug_print: shape(1), at(exit)]] int* y = storage;
    matrix_free_apply(y);
    compute_free_energy(&x, y);
    std::free(storage);
  }
  {
    // CHECK: [5, ]
    // PLACE: name=released, {{.*}} at=effects.cpp:[[@LINE+2]] exit
    [[using debug_print: shape(1), at(exit)]] int* released = allocate(5);
    release(released);
  }
  {
    // CHECK: [6, ]
    [[using debug_print: shape(1), at(exit)]] int* finished = allocate(6);
    finish_with(finished);
  }
}

ints step(ints values) {
  ++values[0];
  return values;
}

void releases_that_are_not_the_end(bool never) {
  {
    // CHECK: [7, ]
    [[debug_print::at(exit)]] ints total{4};
    for (int i = 0; i < 3; ++i)
      total = step(std::move(total));
  }
  {
    // CHECK: [8, ]
    [[debug_print::at(exit)]] ints kept{0};
    const ints other = never ? std::move(kept) : ints();
    kept.assign(1, 8);
  }
  {
    // CHECK: [9, ]
    [[using debug_print: shape(1), at(exit)]] int* grown = allocate(0);
    grown = static_cast<int*>(std::realloc(grown, 1 << 20)); // NOLINT(*-realloc-usage)
    *grown = 9;
    std::free(grown);
  }
}

void borrowed_elements() {
  {
    // CHECK: [11, ]
    std::queue<ints> jobs;
    jobs.push({1});
    [[debug_print::at(exit)]] auto& job = jobs.front();
    job[0] += 10;
    jobs.pop();
  }
  {
    // CHECK: [12, ]
    std::map<int, ints> table{{0, {12}}};
    const auto entry = table.begin();
    [[debug_print::at(exit)]] const ints& row = entry->second;
    table.erase(entry);
  }
  {
    // CHECK: [13, ]
    ints owner{13};
    [[using debug_print: shape(1), at(exit)]] const int* first = owner.data();
    ints().swap(owner);
  }
}

struct cache {
  ints entries{0};
  void drop() { entries = ints(); }
  void use() {
    // CHECK: [14, ]
    [[using debug_print: shape(1), at(exit)]] int* entry = entries.data();
    *entry = 14;
    drop();
  }
};

void released_out_of_sight() {
  cache().use();
  // CHECK-NEXT: element = 15
  ints all{0};
  for ([[debug_print::at(exit)]] int& element : all) {
    element = 15;
    all = ints();
    break;
  }
}

struct grid {
  int rows;
  void shape(int count) { rows = count; }
};
template <class T> struct negate {
  void operator()(T& value) const { value = -value; }
};
int shared_count = 0;

// NOLINTNEXTLINE(readability-non-const-parameter)
void through_another_name([[debug_print]] int& count, [[debug_print::at(write)]] int& same) {
  ++shared_count;
}

void spellings() {
  // CHECK-NEXT: reshaped = {rows=1}
  // CHECK-NEXT: negated = 1
  // CHECK-NEXT: captured = 1
  // CHECK-NEXT: name=summed
  // CHECK-NEXT: [0, 0, ]
  // CHECK-NEXT: unchanged = 1
  [[debug_print]] grid reshaped{1};
  [[debug_print]] int negated = 1;
  [[debug_print]] int captured = 1;
  [[debug_print]] int summed[2] = {};
  [[debug_print]] int unchanged = 1;
  reshaped.shape(2);
  negate<int>{}(negated);
  [&v = captured] { v += 2; }();
  *(unchanged + summed) = 4;
  // CHECK-NEXT: name=summed
  // CHECK-NEXT: [0, 4, ]
  // CHECK-NEXT: captured = 3
  // CHECK-NEXT: negated = -1
  // CHECK-NEXT: reshaped = {rows=2}
}

} // namespace

int main(int argc, char** /*argv*/) {
  names_mean_nothing();
  releases_that_are_not_the_end(argc > 1);
  borrowed_elements();
  released_out_of_sight();
  spellings();
  // CHECK-NEXT: count = 0
  // CHECK-NEXT: same = 1
  // CHECK-NEXT: count = 1
  through_another_name(shared_count, shared_count);
}

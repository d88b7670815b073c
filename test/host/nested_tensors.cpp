// A type that has traits prints through them in an array and in a struct too.
// RUN: %cxx %s -o %t && env DEBUG_PRINT_FORMAT=compact %t | FileCheck %s
// RUN: env DEBUG_PRINT_NAME=stages,held DEBUG_PRINT_TRACE=%t.trace %t > /dev/null
// RUN: debug-print show %t.trace | FileCheck %s --check-prefix=TRACE
// RUN: env DEBUG_PRINT_TRIGGER=nan %t | FileCheck %s --check-prefix=TRIGGER --implicit-check-not=held
#include <debug_print/debug_print.h>

#include <array>
#include <cmath>
#include <vector>

struct by_columns {
  int storage[6];
};
struct few {
  float slots[3];
  int size;
};
struct window {
  const void* base;
  int element_size, size;
};

template <> struct debug_print::tensor_traits<by_columns> {
  static constexpr storage kept = storage::embedded;
  static auto view(const by_columns& m) { return strided(m.storage, dims(2, 3), dims(1, 2)); }
};
template <> struct debug_print::tensor_traits<few> {
  static constexpr storage kept = storage::embedded;
  static auto view(const few& f) {
    return indexed<float>(dims(f.size), [&f](dims<1> i) { return f.slots[f.size - 1 - i[0]]; });
  }
};
template <> struct debug_print::tensor_traits<window> {
  static auto view(const window& w) {
    return strided(w.base, integer_of_size(w.element_size), dims(w.size), dims(1));
  }
};

struct holder {
  by_columns matrix;
  few lists[3];
  window outside;
};
struct derived : by_columns {
  int more;
};

namespace {

constexpr by_columns low{{1, 4, 2, 5, 3, 6}};
constexpr by_columns high{{7, 10, 8, 11, 9, 12}};

void arrays() {
  [[debug_print]] by_columns stages[] = {low, high};
  // CHECK: {{\[\[\[}}1, 2, 3, ], [4, 5, 6, ], ], {{\[\[}}7, 8, 9, ], [10, 11, 12, ], ], ]
  // TRACE: name=stages, {{.*}} shape=(2, 2, 3), stride=none, dtype=i32,
  [[using debug_print: shape(3), dtype(i32)]] [[debug_print(stages)]];
  // CHECK: [1, 4, 2, ]
  [[debug_print::shape(1), debug_print(stages + 1, std::vector{low})]];
  // CHECK: {{\[\[\[}}7, 8, 9], [10, 11, 12]], ]
  // CHECK: {{\[\[\[}}1, 2, 3], [4, 5, 6]], ]
  stages[0] = high;
  // CHECK: {{\[\[\[}}7, 8, 9, ], [10, 11, 12, ], ], {{\[\[}}7,
}

void arrays_that_point() {
  std::array<std::vector<int>, 2> rows[] = {{{{1, 2}, {3, 4}}}};
  [[debug_print(rows)]];
  // CHECK: {{\[\[\[}}1, 2, ], [3, 4, ], ], ]
  rows[0][1].pop_back();
  [[debug_print(rows)]];
  // CHECK: not read: the array's tensors differ in shape or type; dump them one by one

  const short values[] = {1, 2, -3};
  [[debug_print::at(init, exit)]] window windows[] = {{values, 2, 2}, {values + 1, 2, 2}};
  // CHECK: {{\[\[}}1, 2, ], [2, -3, ], ]
  windows[1].base = reinterpret_cast<void*>(8); // NOLINT(performance-no-int-to-ptr)
  [[debug_print(windows)]];
  // CHECK: not read: {{.*}} allocated
  windows[1].base = nullptr;
  [[debug_print(windows)]];
  // CHECK: not read: {{.*}} null
  windows[1] = {values, 1, 2};
  [[debug_print(windows)]];
  // CHECK: not read: the array's tensors differ
  windows[1] = windows[0];
  // CHECK: not read: one of the buffers that the array points to may have been freed
}

} // namespace

int main() {
  arrays();
  arrays_that_point();

  [[debug_print]] const holder held{low, {{{1, 2, NAN}, 2}, {{}, 0}, {{}, 99}}, {nullptr, 4, 5}};
  // CHECK: held = {matrix={{\[\[}}1, 2, 3], [4, 5, 6]], lists={{\[\[}}2.0000, 1.0000], [], [... dump it by itself]], outside={base=0x0, element_size=4, size=5}}
  // TRACE: held = {matrix={{\[\[}}1, 2, 3], [4, 5, 6]], lists={{\[\[}}2.0000, 1.0000], [],
  [[debug_print]] const derived child{high, 1};
  // CHECK: child = {{{\[\[}}7, 8, 9], [10, 11, 12]], more=1}
  [[debug_print]] const holder faulty{low, {{{NAN}, 1}, {}, {}}, {}};
  // TRIGGER: faulty = {{.*}}nan
}

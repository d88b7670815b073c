// Less usual declarations, structs and calls print, and the program stays what it was.
// RUN: %cxx -O0 -Wpedantic -Wno-vla %s -o %t && env DEBUG_PRINT_FORMAT=compact %t \
// RUN:   | FileCheck %s --implicit-check-not=" = "
#include <cstdio>
#include <tuple>
#include <type_traits>

#define UNROLL _Pragma("GCC unroll 2")
#define RUN_NOW(...) __VA_ARGS__()
#define CHECKED(call) report(call, #call)
#define CHECKED_BLOCK(call)                                                                        \
  do {                                                                                             \
    if ((call) != 0)                                                                               \
      std::puts("failed");                                                                         \
  } while (0)
#define ANNOUNCED(statement)                                                                       \
  do {                                                                                             \
    statement;                                                                                     \
    std::puts("ran " #statement);                                                                  \
  } while (0)

namespace {

using real = float;
struct incomplete;
struct __attribute__((packed)) wire {
  char tag;
  real values[2];
};
struct arena {
  float values[1 << 22];
  int used;
};
struct callback {
  int (arena::*method)();
  const real& scale;
};
struct node {
  const node& parent;
  const incomplete& context;
  struct {
    int x, y;
  } at;
  unsigned flags : 3;
};

void structs() {
  // CHECK: message = {tag=1, values=[2.0000, 3.0000]}
  [[debug_print]] const wire message{1, {2, 3}};
  // CHECK-NEXT: root = {parent=0x{{[0-9a-f]+}}, context=0x{{[0-9a-f]+}}, at.x=4, at.y=5, flags=6}
  [[debug_print]] static const node root{
      root, reinterpret_cast<const incomplete&>(message), {4, 5}, 6};
  // CHECK-NEXT: storage = {values=[... 4194304 not shown], used=0}
  [[debug_print::at(init)]] static arena storage;
  // CHECK-NEXT: bound = {scale=7.0000, ...}
  const real seven = 7;
  [[debug_print]] const callback bound{nullptr, seven};
  // CHECK-NEXT: std::tuple(1, true) = (1, true)
  [[debug_print(std::tuple(1, true))]];
}

template <int N> void declarations(int rows) {
  // CHECK-NEXT: chosen = 1
  // CHECK-NEXT: rows < N = false
  // CHECK-NEXT: N > (rows) = false
  // clang-format off
  [[debug_print]] const std::conditional_t<N < 3, int, float> chosen = 1;
  [[debug_print(rows < N, N > (rows))]];
  // clang-format on
  // CHECK-NEXT: early = 1
  // CHECK-NEXT: late = 1
  // CHECK-NEXT: aligned 64
  [[debug_print::at(init)]] alignas(64) int early = 1, late = early++;
  std::printf("aligned %zu\n", __alignof__(late));

  // CHECK-NEXT: second = 8
  struct {
    int a, b;
  } both{7, 8};
  const auto [a, b] = both;
  [[debug_print::when(a == 7)]] const int second = b;

  // CHECK-NEXT: i = 0
  // clang-format off
#pragma GCC unroll /* by */ \
    2
  // clang-format on
  for ([[debug_print::at(init)]] int i = 0; i < 1; ++i) {
  }

  // CHECK-NEXT: j = 1
  RUN_NOW([]() mutable {
    UNROLL
    for ([[debug_print::at(init)]] int j = 1; j < 2; ++j) {
    }
  });

  // CHECK-NEXT: name=sized, {{.*}} shape=(2, 1),
  // CHECK-NEXT: {{\[\[}}3, ], [0, ], ]
  // CHECK-NEXT: name=sized,
  // CHECK-NEXT: {{\[\[}}3, ], [4, ], ]
  [[debug_print]] int sized[rows][1];
  sized[0][0] = 3;
  sized[1][0] = 0;
  [[debug_print(sized)]];
  sized[1][0] = 4;
}

template <class... T> void pack([[debug_print::when(sizeof...(T) > 1)]] T... values) {}

void packs() {
  // CHECK-NEXT: values[0] = 2
  // CHECK-NEXT: values[1] = 3
  pack(1);
  pack(2, 3);
}

void report(int /*status*/, const char* text) { std::printf("reported %s\n", text); }
int copy(int /*from*/, std::size_t /*bytes*/) { return 0; }
void apply(int (* /*function*/)(int), const char* /*label*/, unsigned /*flags*/) {}
template <class T> T same(T value) { return value; }

void calls(int n) {
  // CHECK-NEXT: call CHECKED(copy(n, n * sizeof(int)))
  // CHECK-NEXT: n = 1
  // CHECK-NEXT: n * sizeof(int) = 4
  // CHECK-NEXT: reported copy(n, n * sizeof(int)){{$}}
  [[debug_print]] CHECKED(copy(n, n * sizeof(int)));
  // CHECK-NEXT: call CHECKED_BLOCK(copy(++n, 0))
  // CHECK-NEXT: 0 = 0
  // CHECK-NEXT: ++n = 2
  [[debug_print]] CHECKED_BLOCK(copy(++n, 0));

  // CHECK-NEXT: call apply(same, "label", bits->flags)
  // CHECK-NEXT: bits->flags = 5
  struct {
    unsigned flags : 3;
  } storage{5}, *bits = &storage;
  [[debug_print]] apply(same, "label", bits->flags);

  // CHECK-NEXT: ran total += n{{$}}
  // CHECK-NEXT: total = 2
  [[debug_print::at(write)]] int total = 0;
  ANNOUNCED(total += n);
}

} // namespace

int main(int argc, char** /*argv*/) {
  structs();
  declarations<2>(argc + 1);
  packs();
  calls(argc);
}

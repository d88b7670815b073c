// Annotations in macros' bodies and arguments, and macros around the moments.
// RUN: %cxx %s -o %t && %t | FileCheck %s --implicit-check-not=" = "
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

#define SHOWN [[debug_print]]
#define SHAPED(...) [[debug_print::shape(__VA_ARGS__)]]
#define DUMP(...) [[debug_print(__VA_ARGS__)]]
#define DUMP_SUM(a, b) [[debug_print(a + b)]]
#define DUMP_SAFELY(...)                                                                           \
  do {                                                                                             \
    [[debug_print(__VA_ARGS__)]];                                                                  \
  } while (0)
#define DECLARE(name, value)                                                                       \
  [[debug_print]] const int name##_copy = value;                                                   \
  std::printf("declared %d\n", name##_copy)
#define WITH_TEMPORARY(use)                                                                        \
  {                                                                                                \
    [[debug_print]] int temporary = 1;                                                             \
    use;                                                                                           \
  }
#define DISPATCH(is_float, ...)                                                                    \
  [&] {                                                                                            \
    if (is_float) {                                                                                \
      using scalar_t = float;                                                                      \
      return __VA_ARGS__();                                                                        \
    }                                                                                              \
    using scalar_t = int;                                                                          \
    return __VA_ARGS__();                                                                          \
  }()
#define CHECKED(call)                                                                              \
  do {                                                                                             \
    call;                                                                                          \
  } while (0)

int main() {
  // CHECK: a = 1 (macros.cpp:[[@LINE+1]] init)
  SHOWN const int a = 1;
  const int flat[4] = {1, 2, 3, 4};
  // CHECK-NEXT: name=square, {{.*}} shape=(2, 2),
  // CHECK-NEXT: {{\[\[}}1, 2],
  // CHECK-NEXT: [3, 4]]
  SHAPED(2, a + 1) const int* square = flat;
  // CHECK-NEXT: both: a = 1 (macros.cpp:[[@LINE+2]])
  // CHECK-NEXT: both: square[1] = 2
  DUMP("both", a, square[1]);
  // CHECK-NEXT: a + flat[3] = 5
  DUMP_SUM(a, flat[3]);

  // CHECK-NEXT: a = 1 (macros.cpp:[[@LINE+1]])
  DUMP_SAFELY(a);
  // CHECK-NEXT: a = 1
  // CHECK-NEXT: flat[a] = 2
  DUMP_SAFELY(a, flat[a]);
  // CHECK-NEXT: title = 3
  DUMP_SAFELY("title", a + 2);

  // CHECK-NEXT: first_copy = 5 (macros.cpp:[[@LINE+2]] init)
  // CHECK-NEXT: declared 5
  DECLARE(first, 5);
  // CHECK-NEXT: second_copy = 6 (macros.cpp:[[@LINE+2]] init)
  // CHECK-NEXT: declared 6
  DECLARE(second, 6);

  // One use writes it, so all show the exit.
  // CHECK-NEXT: temporary = 1 ({{.*}} init)
  // CHECK-NEXT: temporary = 1 ({{.*}} exit)
  // CHECK-NEXT: temporary = 1 ({{.*}} init)
  // CHECK-NEXT: temporary = 2 ({{.*}} exit)
  WITH_TEMPORARY((void)temporary)
  WITH_TEMPORARY(++temporary)

  // CHECK-NEXT: half = 1 (macros.cpp:[[@LINE+6]] init)
  // CHECK-NEXT: half + 1 = 2
  // CHECK-NEXT: half = 1.5000
  // CHECK-NEXT: half + 1 = 2.5000
  for (const bool is_float : {false, true})
    DISPATCH(is_float, [&] {
      [[debug_print]] const scalar_t half = scalar_t(3) / 2;
      [[debug_print(half + 1)]];
    });

  // CHECK-NEXT: name=heap, {{.*}} exit
  // CHECK-NEXT: [7]
  // CHECK-NEXT: freed
  [[debug_print::shape(1), debug_print::at(exit)]] int* heap = static_cast<int*>(std::malloc(4));
  *heap = 7;
  CHECKED(std::free(heap));
  std::puts("freed");

  // This macro has one parameter, so nothing that is added may have a bare comma.
  // CHECK-NEXT: name=row, {{.*}} init
  // CHECK-NEXT: [5]
  // CHECK-NEXT: name=row, {{.*}} exit
  // CHECK-NEXT: [5]
  CHECKED({
    int* block = static_cast<int*>(std::malloc(4));
    *block = 5;
    [[debug_print::shape(1)]] int* row = block;
    *row += 0;
    if (a == 1)
      std::free(row);
  });
  // CHECK-NEXT: name=seen, {{.*}} init
  // CHECK-NEXT: [1]
  CHECKED({ [[debug_print::shape(1)]] const int* seen = flat; });
}

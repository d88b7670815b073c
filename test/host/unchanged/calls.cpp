// A logged call gets the arguments that the plain call gets, and each of them builds.
// RUN: %cxx -O0 %s -o %t && env DEBUG_PRINT_FORMAT=compact %t \
// RUN:   | FileCheck %s --implicit-check-not=" = " --implicit-check-not=moved
#include <cstdio>
#include <utility>
#include <vector>

namespace {

struct pinned {
  explicit pinned(int given) : value(given) {}
  pinned(pinned&&) = delete;
  int value;
};
struct counted {
  explicit counted(int given) : value(given) {}
  counted(counted&& other) noexcept : value(other.value) { std::puts("moved"); }
  int value;
};

template <class T> void by_value(T given) { std::printf("got %d\n", given.value); }
void by_reference(const counted& given) { std::printf("got %d\n", given.value); }
void number(int given) { std::printf("got %d\n", given); }
void pointer(const int* /*given*/) {}
void values(std::vector<int> given) { std::printf("got %zu\n", given.size()); } // NOLINT

void temporaries(int n) {
  // CHECK: call by_value(pinned(++n))
  // CHECK-NEXT: pinned(++n) = <not read: give this temporary a variable>
  // CHECK-NEXT: got 1
  [[debug_print]] by_value(pinned(++n));
  // CHECK-NEXT: call
  // CHECK-NEXT: counted(2) = <not read
  // CHECK-NEXT: got 2
  [[debug_print]] by_value(counted(2));
  // CHECK-NEXT: call
  // CHECK-NEXT: got 3
  // CHECK-NEXT: counted([] { return 3; }()) = <not read
  [[debug_print]] by_value(counted([] { return 3; }()));
  // CHECK-NEXT: call
  // CHECK-NEXT: 1 + [] { return 2; }() = 3
  // CHECK-NEXT: got 3
  [[debug_print]] number(1 + [] { return 2; }());
  // CHECK-NEXT: call
  // CHECK-NEXT: counted(4) = {value=4}
  // CHECK-NEXT: got 4
  [[debug_print]] by_reference(counted(4));
  // CHECK-NEXT: call
  // CHECK-NEXT: name=std::vector<int>(1, 5),
  // CHECK-NEXT: [5, ]
  // CHECK-NEXT: got 1
  [[debug_print]] values(std::vector<int>(1, 5));
  // CHECK-NEXT: call
  // CHECK-NEXT: std::move(named) = {value=6}
  // CHECK-NEXT: moved
  // CHECK-NEXT: got 6
  counted named(6);
  [[debug_print]] by_value(std::move(named));
}

constexpr void add(int& sum, int term) { sum += term; }
constexpr int at_compile_time() {
  int sum = 0;
  [[debug_print]] add(sum, 1 + [] { return 2; }());
  return sum;
}
static_assert(at_compile_time() == 3);

} // namespace

template <int N> struct limits {
  static const int low = N;
  static const int high = N + 1;
};
struct __attribute__((packed)) header {
  char tag;
  int length;
  int parts[2];
};
struct flags {
  unsigned mode : 3;
  int count;
};

void what_refuses_a_reference(const limits<7>* bounds, header* packet) {
  // CHECK: limits<7>::low = 7
  [[debug_print]] number(limits<7>::low);
  // CHECK: bounds->high = 8
  [[debug_print]] number(bounds->high);
  // CHECK: packet->tag ? bounds->low : bounds->high = 7
  [[debug_print]] number(packet->tag ? bounds->low : bounds->high);
  // CHECK: packet->length = 9
  [[debug_print]] number(packet->length);
  // CHECK: packet[0].parts[1] = 11
  [[debug_print]] number(packet[0].parts[1]);

  // CHECK: mode = 5
  // CHECK-NEXT: count = 12
  // CHECK-NEXT: count = 13
  flags given{5, 12};
  [[debug_print]] auto& [mode, count] = given;
  ++count;
}

constexpr int locality = 3;

void constants(const int* address) {
  // CHECK: address = 0x0
  // CHECK-NEXT: locality - 3 = 0
  // CHECK-NEXT: locality - 1 = 2
  [[debug_print]] __builtin_prefetch(address, locality - 3, locality - 1);
  // CHECK: (0) = 0
  [[debug_print]] pointer((0)); // NOLINT(modernize-use-nullptr)
}

int main() {
  temporaries(0);
  const limits<7> bounds;
  header packet{1, 9, {10, 11}};
  what_refuses_a_reference(&bounds, &packet);
  constants(nullptr);
}

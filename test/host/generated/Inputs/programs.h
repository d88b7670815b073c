// What the programs of differential.py share. With REFERENCE, they print each state themselves.
#ifndef DEBUG_PRINT_TEST_PROGRAMS_H
#define DEBUG_PRINT_TEST_PROGRAMS_H

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#if defined(__CUDACC__) || defined(__CUDA__)
#define FUNCTION __device__ inline
#define METHOD __device__
#define GLOBAL __device__
#else
#define FUNCTION inline
#define METHOD
#define GLOBAL inline
#endif

using ints = std::vector<int>;
using int_reference = int&;

struct triple {
  int a, b, c;
  METHOD void shape(int n) { a += n; }
  METHOD int size() const { return a + b + c; }
};

GLOBAL unsigned dice = 1;
GLOBAL unsigned checksum = 0;
GLOBAL int* stashed = nullptr;

FUNCTION bool coin() {
  dice = (dice * 1664525U) + 1013904223U;
  return (dice >> 20 & 1) != 0;
}

FUNCTION void consume(int value) { checksum = (checksum * 31) + static_cast<unsigned>(value); }

// The program's own output. A kernel's printf would not stay in order with its records.
FUNCTION void tick(int step) {
  const long long mark = (checksum % 1000003 * 100000LL) + step;
#ifdef __CUDA_ARCH__
  [[debug_print("tick", mark)]];
#else
  std::printf("tick = %lld\n", mark);
#endif
}

FUNCTION void by_reference(int& value) { value += 3; }
FUNCTION void by_alias(int_reference value) { value += 4; }
FUNCTION void by_pointer(int* value) { *value += 5; }
FUNCTION void matrix_free_apply(int* value) { *value += 6; }
FUNCTION void cast_away(const int& value) { const_cast<int&>(value) += 7; }
FUNCTION void stash(int* value) { stashed = value; }
FUNCTION void poke() { *stashed += 8; }
FUNCTION int peek(const int& value) { return value; }
template <class T> FUNCTION void forwarded(T&& value) { value += 9; }
template <class T> struct bump {
  METHOD void operator()(T& value) const { value += 10; }
};
struct holder {
  int& held;
};

#if !defined(__CUDACC__) && !defined(__CUDA__)

inline int* allocate(int first) {
  auto* values = static_cast<int*>(std::malloc(3 * sizeof(int)));
  for (int i = 0; i < 3; ++i)
    values[i] = first + i;
  return values;
}
inline void release(int* values) { std::free(values); }
inline void (*volatile dispose)(int*) = release;
inline void drain(std::deque<ints>& queue) { queue.pop_front(); }
inline void sink(ints values) { consume(values[0]); }
inline ints step(ints values) {
  values[1] += 11;
  return values;
}

#endif

#ifdef REFERENCE
template <class... T> void state(T... values) {
  std::printf("state");
  (std::printf(" %d", values), ...);
  std::printf("\n");
}
#define STATE(...) state(__VA_ARGS__);
#define UNSEEN std::puts("unseen");
#else
#define STATE(...)
#define UNSEEN
#endif

#endif

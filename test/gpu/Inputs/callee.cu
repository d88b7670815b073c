#include "callee.h"

__device__ int twice([[debug_print]] int value) { return 2 * value; }

// In the plain build, this needs nearly all the registers that a block of 1024 threads leaves it.
__device__ int hoard(const volatile int* from) {
  int held[24];
#pragma unroll
  for (int& value : held)
    value = *from;
  [[debug_print]] int sum = *from;
#pragma unroll
  for (const int value : held)
    sum = (sum * *from) + value;
  return sum;
}

__device__ parts changed(parts all, [[debug_print]] short index, initials from, bool negates) {
  all.values[index] = negates ? -from.letters[2] : from.letters[2];
  return all;
}

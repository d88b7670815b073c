#pragma once

struct initials {
  char letters[3];
};

struct parts {
  double values[2];
};

__device__ int twice(int value);
__device__ int hoard(const volatile int* from);
__device__ parts changed(parts all, short index, initials from, bool negates);

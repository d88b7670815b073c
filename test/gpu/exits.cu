// `exit` shows a variable's last value on every way out, also in constexpr functions, where nvcc
// allows no guard.
// RUN: %cuda %s -o %t
// REDEFINE: %{standard} = 20
// RUN: %cuda %s -o %t.20
// GPU: %t | FileCheck %s --implicit-check-not=" = "
// GPU: %t.20 | FileCheck %s --implicit-check-not=" = "
#include "gpu_test.h"

struct pair {
  float first;
  int second;
};

__device__ int plain(int n) {
  [[debug_print::at(exit)]] int total = 0;
  for (int i = 1; i <= n; ++i)
    total += i;
  return total++;
}

__host__ __device__ constexpr int early(int n) {
  [[debug_print::at(exit)]] int x = n;
  if (n > 5)
    return x *= 2;
  x += 100;
  return x;
}

__host__ __device__ constexpr pair braced([[debug_print::at(exit)]] int y) { return {0, ++y}; }

__host__ __device__ constexpr void empty([[debug_print::at(exit)]] [[maybe_unused]] int e) {}

__host__ __device__ constexpr int awkward(int n) {
  switch (n) {
  case 6: {
    [[debug_print::at(exit)]] int f = n;
    n = ++f;
    [[fallthrough]];
  }
  default: {
    [[debug_print::at(exit)]] [[maybe_unused]] const int g = n;
  }
  }
  [[debug_print::at(exit)]] int h = n;
  const auto bump = [&] { return ++h; };
  return bump();
}

template <int N> __host__ __device__ constexpr int loops() {
  int sum = 0;
  for ([[debug_print::at(exit)]] int i = 0; i < N; ++i) {
    [[debug_print::at(exit)]] int z = i;
    z += 10;
    if (i == 0)
      continue;
    for (;;)
      break;
    z += 10;
    if (i == 2)
      break;
    z += 10;
    sum += z;
  }
  const auto twice = [](int v) {
    [[debug_print::at(exit)]] int w = v;
    w *= 2;
    return w;
  };
  if constexpr (N > 0)
    return twice(sum);
  else
    return 0;
}

static_assert(early(1) == 101 && early(6) == 12 && braced(1).second == 2 && awkward(6) == 8 &&
              loops<5>() == 62);

__global__ void kernel(int* results, int n) {
  // CHECK: total = 22 (exits.cu:{{[0-9]+}} exit
  results[0] = plain(n);
  // CHECK-NEXT: x = 12 (
  // CHECK-NEXT: x = 101 (
  results[1] = early(n);
  results[2] = early(n - 5);
  // CHECK-NEXT: y = 7 (
  results[3] = braced(n).second;
  // CHECK-NEXT: e = 6 (
  empty(n);
  // CHECK-NEXT: f = 7 (
  // CHECK-NEXT: g = 7 (
  // CHECK-NEXT: h = 8 (
  awkward(n);
  // CHECK-NEXT: z = 10 (
  // CHECK-NEXT: z = 31 (
  // CHECK-NEXT: z = 22 (
  // CHECK-NEXT: i = 2 (
  // CHECK-NEXT: w = 62 (
  results[4] = loops<5>();
}

int main() {
  int* results = ramp<int>(5);
  kernel<<<1, 1>>>(results, 6);
  // CHECK-NEXT: results: 21 12 101 7 62
  const std::vector<int> values = to_host(results, 5);
  std::printf("results:");
  for (const int value : values)
    std::printf(" %d", value);
}

// A wildcard builds under -Werror, changes no result, and reads only what is there.
// RUN: env DEBUG_PRINT_ADD='*:*' %cxx -fsanitize=address -fopenmp-simd %if nvcc %{ -Wno-parentheses %} %s -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not='{{never|AddressSanitizer}}'
// RUN: env DEBUG_PRINT_TRIGGER=nonfinite %t 2>&1 | FileCheck %s --check-prefix=INF
// RUN: env DEBUG_PRINT_TRIGGER=nonfinite DEBUG_PRINT_LAST=1 %t 2>&1 | FileCheck %s --check-prefix=LAST
// RUN: env DEBUG_PRINT_TRIGGER=nan DEBUG_PRINT_STOP=1 not %t 2>&1 | FileCheck %s --check-prefix=NAN
// RUN: env DEBUG_PRINT_ADD=x DEBUG_PRINT=0 %t 2>&1 | FileCheck %s --check-prefix=OFF --implicit-check-not=debug_print
#include <array>
#include <cmath>
#include <cstdio>
#include <mutex>
#include <utility>
#include <vector>

// NOLINTBEGIN: the code is odd on purpose
// clang-format off
struct point {
  float x, y;
};

struct __attribute__((packed)) odd {
  char tag;
  float loose;
  unsigned bits : 3;
};

struct counted {
  int* assignments;
  void operator=(int step) const { *assignments += step; }
};

constexpr int square(int side) {
  int area = side;
  area *= side;
  return area;
}
static_assert(square(3) == 9);

#define TWICE(...)                                                                                 \
  __VA_ARGS__;                                                                                     \
  __VA_ARGS__
#define SPELL(...) (__VA_ARGS__, #__VA_ARGS__)
#define ONCE(body) body()

void kinds(float scale, const float& never_read) {
  const int count = 3;
  const float pair[2] = {scale, 2};
  const point corner{1, 2};
  const std::vector<float> values(count, scale);
  float never_set[4];
  std::array<int, 2> never_filled;
  [[maybe_unused]] std::mutex never_printed;
  static int never_static = 1;
  volatile float never_volatile = 1;
  never_volatile = 2;
  float late;
  late = pair[0] + corner.y;
  float* const memory = never_set;
  memory[1] = late + values[0];
  (void)never_read, (void)never_filled, (void)never_static, (void)never_volatile;
}
// CHECK: scale = 0.5000 (wildcards.cpp:[[#KINDS:]] init)
// CHECK-NEXT: count = 3 (wildcards.cpp:[[#KINDS+1]] init)
// CHECK-NEXT: name=pair,
// CHECK-NEXT: [0.5000, 2.0000]
// CHECK-NEXT: corner = {x=1.0000, y=2.0000}
// CHECK-NEXT: name=values,
// CHECK-NEXT: [0.5000, 0.5000, 0.5000]
// CHECK-NEXT: late = 2.5000 (wildcards.cpp:[[#KINDS+12]] write)
// CHECK-NEXT: memory = 0x
// CHECK-NEXT: memory[1] = 3.0000 (wildcards.cpp:[[#KINDS+14]] write)

int control(int choice) {
  int total = 0;
  switch (choice) {
    float skipped;
  case 0:
    skipped = 1;
    total += static_cast<int>(skipped);
    [[fallthrough]];
  default:
    total++;
  }
  if (choice == 0)
    total += 10;
  else
    total = -1;
  if (choice == 0)
    goto end;
  total = 0;
end:
  odd fields{};
  fields.loose = 1;
  fields.bits = 2;
  const counted proxy{&total};
  proxy = 100;
  TWICE({ total += 1000; });
  [[maybe_unused]] const auto [never_bound, never_other] = std::pair(1, 2);
  const auto no_captures = [](float inner) {
    const float doubled = 2 * inner;
    return doubled;
  };
  float (*const function)(float) = no_captures;
  ONCE([&] { total += ({ int last; last = 3; }); });
#pragma omp simd
  for (int i = 0; i < 4; ++i)
    (void)i;
  std::puts(SPELL([] { int kept = 1; return kept; }()));
  return total + static_cast<int>(function(1));
}
// CHECK: total = 12 (
// CHECK: [] { int kept = 1; return kept; }()
// CHECK: doubled = 2.0000 (
// CHECK: control gives 2117
// OFF: control gives 2117

struct partial {
  float sum, spare;
  explicit partial(float first) : sum(first) {}
};

struct borrowed {
  const float& value;
};

struct constants {
  static const int one = 1;
};

int atomicAdd(int* to, int value) { return *to += value; }

int openings(int steps, borrowed never_followed) {
  __label__ out;
  const partial never_whole(1);
  typedef int number;
  number(parenthesised) = 1;
  atomicAdd(&steps, constants::one);
  if (never_whole.sum > 0)
    goto out;
  (void)never_followed;
out:
  return steps + parenthesised;
}
// CHECK: steps = 4 (
// CHECK: constants::one = 1 (

float unfused(float factor) {
#ifdef __clang__
#pragma clang fp contract(off)
#endif
  return factor * factor + 1;
}
// CHECK: factor = 6.0000 (

void softmax(float* out, const float* in, int n) {
  float best = -INFINITY;
  float total = 0;
  for (int i = 0; i < n; ++i) {
    const float weight = std::exp(in[i]);
    // INF-NOT: best =
    // INF: weight = inf (wildcards.cpp:[[#@LINE-2]] init) with={i=700, total=700.0000, best=-inf, n=1000}
    // LAST: weight = inf
    total += weight;
    out[i] = weight;
  }
  for (int i = 0; i < n; ++i)
    out[i] /= total;
  // NAN: out[i] = nan (wildcards.cpp:[[#@LINE-1]] write) with={i=700, total=inf, best=-inf, n=1000}
  // NAN-NEXT: stopped by DEBUG_PRINT_STOP
  (void)best;
}
// CHECK: weight (wildcards.cpp:{{[0-9]+}}) has reached DEBUG_PRINT_LIMIT
// CHECK-NOT: withheld

int main() {
  std::vector<float> scores(1000);
  kinds(0.5F, scores.data()[scores.size()]);
  std::printf("control gives %d\n", control(0));
  unfused(static_cast<float>(openings(4, {*std::vector<float>(1).data()})));
  scores[700] = 100;
  softmax(scores.data(), scores.data(), 1000);
}
// clang-format on
// NOLINTEND

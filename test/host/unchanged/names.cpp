// The user's functions and macros may have any name that the injected code uses.
// RUN: %cxx -O0 -Dtitle=1 %s -o %t && env DEBUG_PRINT_FORMAT=compact %t | FileCheck %s
// RUN: %if cuda %{ %cuda -x %if nvcc %{ cu %} %else %{ cuda %} -c %s -o %t.o %}
#include <cstdio>
#include <cstdlib>

#define always 1
#define argument 2
#define call 3
#define constant 4
#define detail 5
#define dump 6
#define guard 7
#define leave 9
#define local 10
#define mark 11
#define mix(a, b) ((a) + (b))
#define moment 12
#define options 13
#define site 14
#define statement 15
#define value 17
#define watch 18
#define init 19

#define TRACED(name) [[debug_print::at(write)]] int name = site

struct settings {
  bool debug_print;
};

void debug_print(int number) { std::printf("own %d\n", number); }

#ifdef __CUDACC__
__global__ void kernel([[debug_print::shape(site)]] int* out) {
  [[debug_print]] int sum = out[0];
  sum += local;
  out[0] = sum;
}
#endif

int main() {
  // CHECK: call debug_print(site + local)
  // CHECK-NEXT: site + local = 24
  // CHECK-NEXT: own 24
  [[debug_print]] debug_print(site + local);
  // CHECK-NEXT: chosen = {debug_print=true}
  [[debug_print("chosen")]] const settings given{true};
  // CHECK-NEXT: mix(options, init) = 32
  [[debug_print(mix(options, init))]];
  // CHECK-NEXT: count = 15
  TRACED(count);
  count += always;
  // CHECK-NEXT: name=owned,
  // CHECK-NEXT: [0, ]
  [[using debug_print: shape(always), dtype(i32), at(exit)]] void* owned = std::calloc(1, 4);
  std::free(owned);
}

// A variable that a kernel cannot compare at its exit says so, if an alias could have written it.
// RUN: %cuda %s -o %t
// GPU: %t 2>&1 | FileCheck %s --implicit-check-not=debug_print: --implicit-check-not=" exit,"
#include "gpu_test.h"

struct padded {
  char tag;
  int count;
};

template <class T> __device__ __noinline__ void expose(const T& object, void** slot) {
  *slot = const_cast<T*>(&object);
}

__device__ __noinline__ void overwrite(void** slot) { *static_cast<char*>(*slot) = 9; }

__device__ void look([[debug_print]] int& referred, [[debug_print]] const int& fixed, int* alias) {
  *alias = 7;
}

__global__ void unseen(int* data, int* other, int* alias, void** slot) {
  [[debug_print::shape(2)]] int* const view = other;
  [[debug_print::shape(2)]] const int* const input = data;
  [[using debug_print: shape(2), at(init)]] int* const told = data;
  [[debug_print]] padded holes{1, 2};
  expose(holes, slot);
  overwrite(slot);
  [[debug_print]] padded untouched{1, 2};
  // CHECK: whole = 1 {{.*}} init
  [[debug_print]] int whole = 1;
  expose(whole, slot);
  overwrite(slot);
  using reference = int&;
  [[debug_print]] reference hidden = other[1];
  [[using debug_print: shape(1), at(write)]] int* const quiet = other;
  look(data[0], data[1], alias);
  // CHECK: name=quiet, {{.*}} exit,
  // CHECK-NEXT: [7]
  // CHECK: whole = 9 {{.*}} exit,
}

// CHECK: debug_print: referred (uncompared.cu:17) cannot be compared at its exit
// CHECK-NEXT: debug_print: view (uncompared.cu:22) cannot be compared at its exit
// CHECK-NEXT: debug_print: holes (uncompared.cu:25) cannot be compared at its exit
// CHECK-NEXT: debug_print: hidden (uncompared.cu:34) cannot be compared at its exit
int main() {
  int* data = ramp<int>(2);
  unseen<<<1, 1>>>(data, data, data, to_device<void*>({nullptr}));
  must(cudaDeviceSynchronize());
}

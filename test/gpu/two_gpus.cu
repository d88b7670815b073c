// Each device has its own channel, and a dump from the host goes to the device that has the memory.
// REQUIRES: two_gpus
// RUN: %cuda %s -o %t -L%cuda_lib/stubs -lcuda
// GPU: %t 2>&1 | FileCheck %s
#include "gpu_test.h"

#include <cuda.h>

__global__ void announce(int device) { [[debug_print(device)]]; }

int main() {
  announce<<<1, 1>>>(0);
  const int* on_first = ramp<int>(2);
  finish("first");
  // CHECK: device = 0 (
  // CHECK-NEXT: done: first
  // CHECK-NEXT: contexts on the second: 0
  unsigned flags = 0;
  int active = -1;
  cuDevicePrimaryCtxGetState(1, &flags, &active);
  std::printf("contexts on the second: %d\n", active);
  must(cudaSetDevice(1));
  announce<<<1, 1>>>(1);
  finish("second");
  // CHECK-NEXT: device = 1 ({{.*}} device=1)
  // CHECK-NEXT: done: second
  [[debug_print::shape(2), debug_print(on_first)]];
  int current = -1;
  must(cudaGetDevice(&current));
  must(cudaSetDevice(0));
  must(cudaDeviceSynchronize());
  std::printf("current: %d\n", current);
  // CHECK-NEXT: name=on_first, {{.*}} device=0
  // CHECK-NEXT: [0, 1]
  // CHECK-NEXT: current: 1
}

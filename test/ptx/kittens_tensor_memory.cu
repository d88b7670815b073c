// A ThunderKittens tile in tensor memory is loaded by tcgen05.ld, and ptxas accepts the code.
// REQUIRES: cuda, kittens, slow
// RUN: debug-print nvcc -std=c++20 -arch=sm_100a -ptx %s %kittens -UKITTENS_HOPPER -DKITTENS_BLACKWELL \
// RUN:   -w -o %t.ptx
// RUN: FileCheck %s < %t.ptx
// RUN: ptxas -arch=sm_100a %t.ptx -o %t.cubin
#include <kittens.cuh>

// CHECK: tcgen05.ld.sync.aligned.32x32b
__global__ void epilogue(unsigned address) {
  const kittens::tt<float, 128, 64> sums(address);
  [[debug_print(sums)]];
}

// A CuTe tensor in tensor memory is loaded by tcgen05.ld, and ptxas accepts the code.
// REQUIRES: cuda, cutlass, slow
// RUN: %clang_cuda %plugin -std=c++17 -O2 --cuda-device-only -S %s -isystem %cutlass -w \
// RUN:   --offload-arch=sm_100a -o %t.ptx
// RUN: FileCheck %s < %t.ptx
// RUN: ptxas -arch=sm_100a %t.ptx -o %t.cubin
#include <cute/tensor.hpp>

// CHECK: tcgen05.ld.sync.aligned.32x32b
__global__ void epilogue(unsigned address) {
  using lanes =
      cute::Layout<cute::Shape<cute::_128, cute::_64>, cute::Stride<cute::Int<65536>, cute::_1>>;
  const auto sums = cute::make_tensor(cute::make_tmem_ptr<float>(address), lanes{});
  [[debug_print(sums)]];
}

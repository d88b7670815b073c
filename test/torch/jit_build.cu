// Sites added to a source with no annotation, which torch.utils.cpp_extension.load builds.
// REQUIRES: torch, cuda, slow
// RUN: sh -c 'eval "$(debug-print --add "count_blocks:blocks at(init)" --add "invert:scale at(init)" env)" && "$@"' \
// RUN:   sh %torch_python %S/Inputs/jit_build.py %t.so %s | FileCheck %s --check-prefix=HOST
// GPU: %torch_python -c 'import ctypes, sys, torch; sys.exit(ctypes.CDLL(sys.argv[1]).run())' %t.so \
// GPU:   | FileCheck %s
#include <cuda_runtime.h>

extern "C" int count_blocks(int size) {
  // HOST: blocks = 4 (jit_build.cu:[[@LINE+1]] init
  const int blocks = (size + 31) / 32;
  return blocks;
}

__global__ void invert(float* out, float sum) {
  // CHECK: scale = 0.2500 (jit_build.cu:[[@LINE+1]] init, block=(0, 0, 0), thread=(0, 0, 0)
  const float scale = 1 / sum;
  *out = scale;
}

extern "C" int run() {
  float* out = nullptr;
  cudaMalloc(&out, sizeof *out);
  invert<<<1, 1>>>(out, 4);
  return cudaDeviceSynchronize();
}

// Enough of CUDA for Clang to compile kernels with no toolkit.
#ifndef DEBUG_PRINT_TEST_CUDA_STUB_H
#define DEBUG_PRINT_TEST_CUDA_STUB_H

#pragma clang system_header

#include <__clang_cuda_builtin_vars.h>

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))

struct dim3 {
  unsigned x, y, z;
};
extern "C" int cudaConfigureCall(dim3, dim3, unsigned long = 0, void* = nullptr);
extern "C" int cudaLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
extern "C" int cudaSetupArgument(const void*, unsigned long, unsigned long);
extern "C" int cudaLaunch(const void*);

#endif

// Every bit pattern of every narrow type prints as the value that its vendor converts it to.
// REQUIRES: cuda, cutlass
// RUN: %cuda %s -o %t -isystem %cutlass
// RUN: env DEBUG_PRINT_FORMAT=compact DEBUG_PRINT_PRECISION=exact %t | %python %S/Inputs/same_values.py 24
#include "Inputs/all_patterns.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>
#include <cutlass/numeric_types.h>

int main() {
  check<__half, 16>();
  check<__nv_bfloat16, 16>();
  check<__nv_fp8_e4m3, 8>();
  check<__nv_fp8_e5m2, 8>();
  check<__nv_fp8_e8m0, 8>();
  check<__nv_fp6_e2m3, 6>();
  check<__nv_fp6_e3m2, 6>();
  check<__nv_fp4_e2m1, 4>();
  check<cutlass::half_t, 16>();
  check<cutlass::bfloat16_t, 16>();
  check<cutlass::tfloat32_t, 20, 12>();
  check<cutlass::float_e4m3_t, 8>();
  check<cutlass::float_e5m2_t, 8>();
  check<cutlass::float_ue4m3_t, 8>();
  check<cutlass::float_ue8m0_t, 8>();
  check<cutlass::float_e2m3_t, 6>();
  check<cutlass::float_e3m2_t, 6>();
  check<cutlass::float_e2m1_t, 4>();
  check<cutlass::int4b_t, 4, 0, int>();
  check<cutlass::uint4b_t, 4, 0, unsigned>();
  check<cutlass::int2b_t, 2, 0, int>();
  check<cutlass::uint2b_t, 2, 0, unsigned>();
  check<cutlass::uint1b_t, 1, 0, unsigned>();
#ifdef __NVCC__ // which has no _Float16
  check<__half, 16>();
#else
  check<_Float16, 16>();
#endif
}

// Sites that the command line adds to kernels.
// RUN: env DEBUG_PRINT_ADD='*_kernel:*; ratio:*; named:row_sum at(write) "sum"' %cuda %s -o %t
// RUN: %plain_cuda %s -o %t.plain
// RUN: %same_code %t %t.plain
// GPU: %t 2>&1 | FileCheck %s --check-prefix=ALL
// GPU: %t.plain | grep bits > %t.bits
// GPU: %t | grep bits | diff - %t.bits
// GPU: env DEBUG_PRINT_TRIGGER=nan %t | grep bits | diff - %t.bits
// GPU: env DEBUG_PRINT_TRIGGER=nonfinite %t | FileCheck %s --check-prefix=BAD --implicit-check-not=block=
// GPU: env DEBUG_PRINT_TRIGGER=nan,all %t | FileCheck %s --check-prefix=EVERY
// GPU: env DEBUG_PRINT_TRIGGER=nan DEBUG_PRINT_BLOCK=9 %t | FileCheck %s --check-prefix=BLOCK
// GPU: env DEBUG_PRINT_TRIGGER=nan DEBUG_PRINT_NAME=scale %t 2>&1 | FileCheck %s --check-prefix=QUIET
// GPU: env DEBUG_PRINT_TRIGGER=nan %t 2>&1 >/dev/null | FileCheck %s --check-prefix=POINTERS
// POINTERS: launch 1 of root_kernel has the first offender, and these pointers: argument 0 = 0x{{[0-9a-f]+}} (allocation=32768 bytes, offset=0), argument 1 = 0x
// QUIET: found nothing in the values that it checked on the GPU
#include "gpu_test.h"

#include <cmath>
#include <cuda_fp16.h>

constexpr int width = 128;

__device__ float ratio(float above, float below) {
  const float quotient = above / below;
  return quotient;
}

__global__ void root_kernel(float* out, const float* in, float scale) {
  const unsigned row = blockIdx.x;
  float best = -INFINITY;
  for (unsigned i = threadIdx.x; i < width; i += 32) {
    const float x = in[(row * width) + i];
    best = fmaxf(best, x);
    const float root = sqrtf(x);
    const float product = root * scale;
    out[(row * width) + i] = product + best;
  }
}
// ALL: out = 0x{{.*}} init, block=(0, 0, 0), thread=(0, 0, 0)) allocation=32768 bytes, offset=0
// ALL-NEXT: in = 0x{{.*}} allocation=32768 bytes, offset=0
// ALL-NEXT: scale = 0.3000
// ALL-NEXT: row = 0
// ALL-NEXT: best = -inf
// ALL-NEXT: x = 0.0000
// ALL-NEXT: best = 0.0000 (wildcards.cu:[[#@LINE-12]] write,
// ALL: out[(row * width) + i] = 33.6971
// BAD: root = nan (wildcards.cu:[[#@LINE-13]] init, block=(5, 0, 0), thread=(13, 0, 0), kernel=root_kernel, launch=1) with={x=-4.0000, i=77, best=685.0000, row=5, scale=0.3000}
// EVERY: root = nan
// EVERY: product = nan
// EVERY: out[(row * width) + i] = nan
// BLOCK-NOT: root =

__global__ void half_kernel(__half2* out, const float* in) {
  const __half narrow = __float2half(in[threadIdx.x]);
  out[threadIdx.x] = __hmul2(__half2half2(narrow), __floats2half2_rn(1, 2200));
}
// BAD: name=out[threadIdx.x], {{.*}} with={narrow=30.0000}, offender=inf at [1], at=wildcards.cu:[[#@LINE-2]] write, block=(0, 0, 0), thread=(30, 0, 0)

__global__ void sums_kernel(float* out, const float* in) {
  float sums[2][2] = {};
  for (int k = 0; k < 4; ++k)
    for (int j = 0; j < 2; ++j)
      sums[1][j] += in[k] * logf(in[blockIdx.x] + static_cast<float>(j) - 0.5F);
  out[blockIdx.x] = sums[1][0];
}
// BAD: name=sums, {{.*}} offender=nan at [1, 0], at=wildcards.cu:[[#@LINE-3]] write, block=(0, 0, 0)

__global__ void store_kernel(float* out, const float* in) {
  const float value = in[blockIdx.x];
  atomicAdd(out, 1 / (value - 9));
}
// BAD: 1 / (value - 9) = inf (wildcards.cu:[[#@LINE-2]] write, block=(9, 0, 0), {{.*}} with={value=9.0000}

__global__ void call_kernel(float* out, const float* in) {
  const float value = in[blockIdx.x] - 9;
  out[blockIdx.x] = ratio(value, value);
}
// BAD: quotient = nan (wildcards.cu:24 init, block=(9, 0, 0), {{.*}} with={above=0.0000, below=0.0000}
// BLOCK: quotient = nan

__global__ void named(float* out) {
  float row_sum = 1;
  row_sum += out[2];
  out[0] = row_sum;
}
// ALL: sum = 3.0000 (wildcards.cu:[[#@LINE-3]] write,

int main() {
  constexpr size_t count = size_t{64} * width;
  float* out = ramp<float>(count);
  float* in = ramp<float>(count);
  root_kernel<<<64, 32>>>(out, in, 0.3F);
  unsigned fingerprint = 0;
  for (const unsigned bits : to_host(reinterpret_cast<unsigned*>(out), count))
    fingerprint = (fingerprint * 31) + bits;
  std::printf("bits %x\n", fingerprint);

  const float negative = -4;
  must(cudaMemcpy(in + (size_t{5} * width) + 77, &negative, sizeof negative, cudaMemcpyDefault));
  root_kernel<<<64, 32>>>(out, in, 0.3F);
  half_kernel<<<1, 31>>>(reinterpret_cast<__half2*>(out), in);
  sums_kernel<<<16, 1>>>(out, in);
  store_kernel<<<16, 1>>>(out, in);
  call_kernel<<<16, 1>>>(out, in);
  named<<<1, 1>>>(in);
  finish("all");
}

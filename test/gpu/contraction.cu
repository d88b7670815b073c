// A launch that dumps a product has the bits of the plain build, in which it is part of an FMA.
// RUN: %cuda %s -o %t
// RUN: %plain_cuda %s -o %t.plain
// GPU: %t.plain > %t.expected
// GPU: env DEBUG_PRINT_OUTPUT=stderr %t > %t.found 2> %t.records
// GPU: diff %t.expected %t.found
// GPU: FileCheck %s < %t.records
#include "gpu_test.h"

template <class T> __global__ void added(T* out, const T* in, int /*count*/) {
  const T* own = in + threadIdx.x;
  [[debug_print]] const T product = own[0] * own[1];
  out[threadIdx.x] = product + own[2];
}

__global__ void subtracted(float* out, const float* in, int count) {
  float rest = 1;
#pragma unroll 1
  for (int i = 0; i < count; ++i) {
    [[debug_print]] const float term = in[threadIdx.x + i] * in[i];
    rest -= term;
  }
  out[threadIdx.x] = rest;
}

__global__ void in_an_array(float* out, const float* in, int /*count*/) {
  const float* own = in + threadIdx.x;
  [[debug_print]] const float pair[2] = {own[0] * own[1], own[2] * 0.3F};
  out[threadIdx.x] = (pair[0] - own[3]) * (own[4] + pair[1]);
}

// nvcc rounds this product, and Clang does not.
__global__ void outside_a_loop(float* out, const float* in, int count) {
  [[debug_print]] const float step = in[threadIdx.x] * in[threadIdx.x + 1];
  float total = 0;
#pragma unroll 1
  for (int i = 0; i < count; ++i)
    total = total / in[i] + step;
  out[threadIdx.x] = total;
}

// What a division is under fast math. ptxas makes it a product.
__global__ void quotient(float* out, const float* in, int /*count*/) {
  float value = 0;
  asm("div.approx.ftz.f32 %0, %1, %2;"
      : "=f"(value)
      : "f"(in[threadIdx.x]), "f"(in[threadIdx.x + 1]));
  [[debug_print]] const float variance = value;
  out[threadIdx.x] = variance + 0.3F;
}

template <class T> void print_bits(void (*kernel)(T*, const T*, int)) {
  std::vector<T> values(300);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<T>(static_cast<double>((i * 7919 % 1009) + 1) / 997);
  T* out = to_device(values);
  kernel<<<1, 256>>>(out, to_device(values), 5);
  for (const T value : to_host(out, 256))
    std::printf("%a\n", static_cast<double>(value));
}

int main() {
  // CHECK-COUNT-2: product =
  print_bits(added<float>);
  print_bits(added<double>);
  // CHECK-COUNT-5: term =
  print_bits(subtracted);
  // CHECK: name=pair
  print_bits(in_an_array);
  // CHECK: step =
  print_bits(outside_a_loop);
  // CHECK: variance =
  print_bits(quotient);
}

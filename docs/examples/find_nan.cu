// Walk-through: an fp16 softmax that forgets to subtract each row's maximum.
// RUN: %cuda %s -o %t
// GPU: %t | FileCheck %s --check-prefix=SYMPTOM
// GPU: env DEBUG_PRINT_TRIGGER=nan DEBUG_PRINT_STOP=1 not %t 2>&1 | FileCheck %s --check-prefix=NAN
// GPU: env DEBUG_PRINT_TRIGGER=nonfinite DEBUG_PRINT_STOP=1 not %t 2>&1 | FileCheck %s --check-prefix=INF
// GPU: env DEBUG_PRINT_NAME=score DEBUG_PRINT_LAUNCH=2 DEBUG_PRINT_BLOCK=1234 DEBUG_PRINT_THREAD=17 %t \
// GPU:   | FileCheck %s --check-prefix=CAUSE --implicit-check-not=block=
#include "example.h"

#include <cmath>
#include <cuda_fp16.h>

__global__ void softmax(float* out, const __half* in) {
  [[debug_print]] const __half score = in[blockIdx.x * 32 + threadIdx.x];
  [[debug_print]] const __half weight = hexp(score);
  float total = __half2float(weight);
  for (int distance = 16; distance > 0; distance /= 2)
    total += __shfl_xor_sync(~0U, total, distance);
  [[debug_print]] const float share = __half2float(weight) / total;
  out[blockIdx.x * 32 + threadIdx.x] = share;
}

int main() {
  constexpr size_t rows = 4096;
  float* out = ramp<float>(rows * 32);
  for (int batch = 0; batch < 3; ++batch) {
    std::vector<__half> scores = random_values<__half>(rows * 32, batch);
    if (batch == 2)
      scores[1234 * 32 + 17] = __float2half(12.5F);
    softmax<<<rows, 32>>>(out, to_device(scores));
    const std::vector<float> shares = to_host(out, rows * 32);
    const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
    std::printf("batch %d: a row sums to %.3f\n", batch, std::abs(sum / rows));
  }
}

// SYMPTOM: batch 1: a row sums to 1.000
// SYMPTOM: batch 2: a row sums to nan

// NAN: share = nan (find_nan.cu:19 init, block=(1234, 0, 0), thread=(17, 0, 0), kernel=softmax, launch=2)
// NAN-NEXT: stopped by DEBUG_PRINT_STOP

// INF: weight = inf (find_nan.cu:15 init, block=(1234, 0, 0), thread=(17, 0, 0), kernel=softmax, launch=2)
// INF-NEXT: stopped by DEBUG_PRINT_STOP

// CAUSE: score = 12.5000 (find_nan.cu:14 init, block=(1234, 0, 0), thread=(17, 0, 0), kernel=softmax, launch=2)

// RUN: %plain_cuda %cubin %s -o %t.plain
// RUN: %same_code %t %t.plain

// Walk-through: a normalisation with no annotation, whose variance can come out below zero.
// RUN: env DEBUG_PRINT_ADD='*:*' %cuda %s -o %t
// GPU: env DEBUG_PRINT=0 %t | FileCheck %s --check-prefix=SYMPTOM
// GPU: env DEBUG_PRINT_TRIGGER=nan DEBUG_PRINT_STOP=1 not %t 2>&1 | FileCheck %s --check-prefix=NAN
#include "gpu_test.h"

#include <cmath>

constexpr int width = 64;

__global__ void normalise(float* out, const float* in) {
  const size_t row = (blockIdx.x * blockDim.x) + threadIdx.x;
  float sum = 0;
  float squares = 0;
  for (int i = 0; i < width; ++i) {
    const float x = in[(row * width) + i];
    sum += x;
    squares += x * x;
  }
  const float mean = sum / width;
  const float variance = (squares / width) - (mean * mean);
  const float scale = rsqrtf(variance + 1e-5F);
  for (int i = 0; i < width; ++i)
    out[(row * width) + i] = (in[(row * width) + i] - mean) * scale;
}

int main() {
  constexpr size_t rows = 4096;
  std::vector<float> values(rows * width);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = i / width == 1234 ? 1000.1F : static_cast<float>(i % 7);
  float* out = to_device(values);
  normalise<<<rows / 128, 128>>>(out, to_device(values));
  size_t bad = 0;
  for (const float value : to_host(out, values.size()))
    bad += std::isnan(value) ? 1 : 0;
  std::printf("%zu outputs are NaN\n", bad);
}

// SYMPTOM: 64 outputs are NaN

// NAN: scale = nan (find_unmarked.cu:22 init, block=(9, 0, 0), thread=(82, 0, 0)) with={variance=-{{.*}}, mean=1000.{{.*}}, row=1234}
// NAN-NEXT: stopped by DEBUG_PRINT_STOP

// RUN: %plain_cuda %cubin %s -o %t.plain
// RUN: %same_code %t %t.plain

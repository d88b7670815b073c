// A softmax with a warp for each row: registers gathered across the lanes, and scalars.
// RUN: %cuda %s -o %t
// RUN: %plain_cuda %s -o %t.plain
// RUN: %same_code %t %t.plain
// GPU: %python %source/test/support/compare_dumps.py %t %t.plain
#include "example.h"

#include <algorithm>
#include <cmath>

constexpr int per_lane = 4;
constexpr int columns = 32 * per_lane;

__global__ void softmax(float* out, const float* in) {
  const unsigned first = blockIdx.x * columns + threadIdx.x * per_lane;
  [[debug_print::gather(warp)]] float weights[per_lane];
  float largest = -INFINITY;
  for (int i = 0; i < per_lane; ++i)
    largest = fmaxf(largest, in[first + i]);
  for (int distance = 16; distance > 0; distance /= 2)
    largest = fmaxf(largest, __shfl_xor_sync(~0U, largest, distance));
  float total = 0;
  for (int i = 0; i < per_lane; ++i)
    total += weights[i] = expf(in[first + i] - largest);
  for (int distance = 16; distance > 0; distance /= 2)
    total += __shfl_xor_sync(~0U, total, distance);
  [[debug_print(largest, total)]];
  for (int i = 0; i < per_lane; ++i)
    out[first + i] = weights[i] / total;
}

int main() {
  constexpr size_t rows = 256;
  const std::vector<float> in = random_values(rows * columns, 3);
  float* out = ramp<float>(in.size());
  softmax<<<rows, 32>>>(out, to_device(in));
  finish("softmax");
  print_fingerprint(to_host(out, in.size()));

  const double largest = *std::max_element(in.begin(), in.begin() + columns);
  const auto weight = [&](int lane, int i) { return std::exp(in[lane * per_lane + i] - largest); };
  double total = 0;
  for (int i = 0; i < columns; ++i)
    total += weight(0, i);
  reference("largest", 1, 1, [&](int, int) { return largest; });
  reference("total", 1, 1, [&](int, int) { return total; });
  reference("weights", 32, per_lane, weight);
}

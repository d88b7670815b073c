// Softmax, layer normalisation and GEMM as a small trainer writes them, with no annotation. The build
// adds '*:*'. With an argument, one of the softmax's inputs is infinite.
#include "bench.h"

#include <cmath>

constexpr int rows = 8192;
constexpr int channels = 768;
constexpr int classes = 4096;

__device__ float warp_sum(float value) {
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

__device__ float warp_max(float value) {
  for (int distance = 16; distance > 0; distance /= 2)
    value = fmaxf(value, __shfl_xor_sync(~0U, value, distance));
  return value;
}

// A warp for each row.
__global__ void softmax(float* out, const float* in, int width) {
  const size_t row = ((blockIdx.x * blockDim.x) + threadIdx.x) / 32;
  const int lane = static_cast<int>(threadIdx.x % 32);
  const float* x = in + (row * width);
  float* y = out + (row * width);
  float best = -INFINITY;
  for (int i = lane; i < width; i += 32)
    best = fmaxf(best, x[i]);
  best = warp_max(best);
  float total = 0;
  for (int i = lane; i < width; i += 32) {
    const float weight = expf(x[i] - best);
    y[i] = weight;
    total += weight;
  }
  total = warp_sum(total);
  for (int i = lane; i < width; i += 32)
    y[i] /= total;
}

__global__ void layernorm(float* __restrict__ out, const float* __restrict__ in,
                          const float* __restrict__ gain, const float* __restrict__ bias,
                          int width) {
  const size_t row = ((blockIdx.x * blockDim.x) + threadIdx.x) / 32;
  const int lane = static_cast<int>(threadIdx.x % 32);
  const float* x = in + (row * width);
  float total = 0;
  for (int i = lane; i < width; i += 32)
    total += x[i];
  const float mean = warp_sum(total) / static_cast<float>(width);
  float squares = 0;
  for (int i = lane; i < width; i += 32) {
    const float offset = x[i] - mean;
    squares += offset * offset;
  }
  const float scale = rsqrtf((warp_sum(squares) / static_cast<float>(width)) + 1e-5F);
  for (int i = lane; i < width; i += 32) {
    const float normal = (x[i] - mean) * scale;
    out[(row * width) + i] = (normal * gain[i]) + bias[i];
  }
}

// c = a b', in tiles of 128 by 128, of which each thread holds 8 by 8.
__global__ void __launch_bounds__(256)
    gemm(float* c, const float* a, const float* b, int n, int k) {
  __shared__ float4 a_tile[8][128];
  __shared__ float4 b_tile[8][128];
  const size_t top = size_t{blockIdx.x} * 128;
  const size_t left = size_t{blockIdx.y} * 128;
  const unsigned down = threadIdx.x / 16;
  const unsigned across = threadIdx.x % 16;
  float sums[8][8] = {};
  for (int start = 0; start < k; start += 32) {
    __syncthreads();
    for (unsigned line = threadIdx.x / 8; line < 128; line += 32) {
      const unsigned part = threadIdx.x % 8;
      a_tile[part][line] = reinterpret_cast<const float4*>(a + ((top + line) * k) + start)[part];
      b_tile[part][line] = reinterpret_cast<const float4*>(b + ((left + line) * k) + start)[part];
    }
    __syncthreads();
    for (int part = 0; part < 8; ++part) {
      float4 right[8];
#pragma unroll
      for (int j = 0; j < 8; ++j)
        right[j] = b_tile[part][across + (16 * j)];
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        const float4 own = a_tile[part][down + (16 * i)];
#pragma unroll
        for (int j = 0; j < 8; ++j) {
          sums[i][j] += own.x * right[j].x;
          sums[i][j] += own.y * right[j].y;
          sums[i][j] += own.z * right[j].z;
          sums[i][j] += own.w * right[j].w;
        }
      }
    }
  }
#pragma unroll
  for (size_t i = 0; i < 8; ++i)
#pragma unroll
    for (size_t j = 0; j < 8; ++j)
      c[((top + down + (16 * i)) * n) + left + across + (16 * j)] = sums[i][j];
}

int main(int argc, char** /*argv*/) {
  constexpr size_t count = size_t{rows} * classes;
  float* in = random_on_device(count);
  float* out = random_on_device(count);
  if (const float infinity = INFINITY; argc > 1) {
    must(cudaMemcpy(in + (size_t{100} * classes) + 7, &infinity, sizeof infinity,
                    cudaMemcpyDefault));
    wall_seconds([&] { softmax<<<rows / 8, 256>>>(out, in, classes); });
    return 0;
  }
  const auto measure = [&](const std::string& name, const auto& launch) {
    report(name.c_str(), stream_seconds(11, launch));
    unsigned fingerprint = 0;
    for (const unsigned bits : to_host(reinterpret_cast<unsigned*>(out), size_t{1} << 20))
      fingerprint = (fingerprint * 31) + bits;
    report((name + "_bits").c_str(), fingerprint);
  };
  measure("softmax", [&] { softmax<<<rows / 8, 256>>>(out, in, classes); });
  measure("layernorm", [&] { layernorm<<<rows / 8, 256>>>(out, in, in, in + channels, channels); });
  measure("gemm",
          [&] { gemm<<<dim3(rows / 128, classes / 128), 256>>>(out, in, in, classes, channels); });
}

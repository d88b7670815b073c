// Large tensors of many types and alignments: their statistics, triggers and traces.
// REQUIRES: numpy
// RUN: %cuda %s -o %t
// GPU: %python %S/Inputs/bulk.py %t
#include "gpu_test.h"

#include <cstdint>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <fstream>
#include <iterator>
#include <string>

template <class T> void dump(const char* name, const char* bytes, int64_t size, cudaStream_t on) {
  const T* values = reinterpret_cast<const T*>(bytes);
  const int64_t count = size / static_cast<int64_t>(sizeof(T));
  for (const int64_t skip : {0, 1, 3}) {
    const std::string title = name + std::to_string(skip);
    [[using debug_print: shape(count - 2 * skip),
      stream(on)]] [[debug_print(title, values + skip)]];
  }
  const std::string title = name + std::string("strided");
  [[using debug_print: shape(count / 100, 33), stride(100, 3),
    stream(on)]] [[debug_print(title, values)]];
}

__global__ void take([[debug_print::shape(count)]] const float* parameter, int64_t count) {}

int main(int /*argc*/, char** argv) {
  std::ifstream file(argv[1], std::ios::binary);
  const std::vector<char> data(std::istreambuf_iterator<char>(file), {});
  const auto size = static_cast<int64_t>(data.size());
  const char* bytes = to_device(data);
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams)
    must(cudaStreamCreate(&stream));
  dump<float>("f32_", bytes, size, streams[0]);
  dump<__half>("f16_", bytes, size, streams[1]);
  dump<__nv_bfloat16>("bf16_", bytes, size, streams[0]);
  dump<double>("f64_", bytes, size, streams[1]);
  dump<int8_t>("i8_", bytes, size, streams[0]);
  dump<int32_t>("i32_", bytes, size, streams[1]);
  take<<<1, 96>>>(reinterpret_cast<const float*>(bytes), size / 4);
  must(cudaDeviceSynchronize());
}

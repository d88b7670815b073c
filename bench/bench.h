// What the benchmark programs share. Each takes a mode and a size, and reports on stderr.
#ifndef DEBUG_PRINT_BENCH_BENCH_H
#define DEBUG_PRINT_BENCH_BENCH_H

#include "gpu_test.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <fstream>
#include <string>
#include <tuple>

// Uniform in [-1, 1). machine.py computes the same values.
__host__ __device__ inline float random_at(uint64_t index) {
  uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93;
  return (static_cast<float>(bits >> 40) * 0x1p-23F) - 1;
}

template <class T> __global__ void fill_randomly(T* values, uint64_t count) {
  for (uint64_t i = (blockIdx.x * blockDim.x) + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    values[i] = T(random_at(i));
}

template <class T = float> T* random_on_device(uint64_t count) {
  T* values = nullptr;
  must(cudaMalloc(&values, count * sizeof(T)));
  fill_randomly<<<1024, 256>>>(values, count);
  must(cudaDeviceSynchronize());
  return values;
}

inline void report(const char* key, double value) {
  std::ignore = std::fprintf(stderr, "result %s %.17g\n", key, value);
}

// Until the device is idle and the output is written.
template <class Work> double wall_seconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  must(cudaGetLastError());
  must(cudaDeviceSynchronize());
  std::ignore = std::fflush(stdout);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

template <class Measure> double median_of(int count, const Measure& measure) {
  std::vector<double> samples(count);
  std::generate(samples.begin(), samples.end(), measure);
  return median(samples);
}

template <int Milliseconds> __global__ void hold_stream() { spin(Milliseconds); }

// The median time for which the work occupies the default stream. A kernel holds the stream until
// all is queued, so that the host's launches are not timed.
template <class Work> double stream_seconds(int count, const Work& work) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  must(cudaEventCreate(&start));
  must(cudaEventCreate(&stop));
  return median_of(count, [&] {
    wall_seconds([&] {
      hold_stream<1><<<1, 1>>>();
      must(cudaEventRecord(start));
      work();
      must(cudaEventRecord(stop));
    });
    float milliseconds = 0;
    must(cudaEventElapsedTime(&milliseconds, start, stop));
    return milliseconds / 1e3;
  });
}

inline void report_peak_memory() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;)
    if (double kibibytes = 0; word == "VmHWM:" && status >> kibibytes)
      report("peak_bytes", kibibytes * 1024);
}

#endif

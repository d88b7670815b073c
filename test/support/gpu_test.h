// What the GPU tests share.
#ifndef DEBUG_PRINT_TEST_GPU_TEST_H
#define DEBUG_PRINT_TEST_GPU_TEST_H

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

inline void must(cudaError_t status, int line = __builtin_LINE()) {
  if (status == cudaSuccess)
    return;
  std::printf("line %d failed: %s\n", line, cudaGetErrorName(status));
  std::exit(1);
}

// Waits for the device, then prints a line that the records so far must precede.
inline void finish(const char* step) {
  must(cudaGetLastError());
  must(cudaDeviceSynchronize());
  std::printf("done: %s\n", step);
}

template <class T> T* to_device(const std::vector<T>& values) {
  T* memory = nullptr;
  must(cudaMalloc(&memory, values.size() * sizeof(T)));
  must(cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return memory;
}

template <class T> std::vector<T> to_host(const T* memory, size_t count) {
  std::vector<T> values(count);
  must(cudaMemcpy(values.data(), memory, count * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

// 0, 1, 2, ... in device memory.
template <class T> T* ramp(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{});
  return to_device(values);
}

__device__ inline void spin(unsigned long long milliseconds) {
  const auto now = [] {
    unsigned long long nanoseconds = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
  };
  for (const unsigned long long end = now() + (milliseconds * 1000000); now() < end;) {
  }
}

#endif

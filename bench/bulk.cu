// Large tensors: traced, or reduced on the device. usage: bulk MODE COUNT [REPEATS FILE]
#include "bench.h"

#include <cub/device/device_reduce.cuh>
#include <cuda_fp16.h>
#include <fcntl.h>
#include <unistd.h>

template <class T> void dump(const T* values, int64_t count) {
  [[debug_print::shape(count), debug_print::stream(nullptr), debug_print(values)]];
}

__global__ void take([[debug_print::shape(count)]] const float* values, int64_t count) {}

void hold(const float* values, int64_t count) {
  void* pinned = nullptr;
  must(cudaMallocHost(&pinned, count * sizeof(float)));
  report("memcpy", stream_seconds(11, [&] {
           must(cudaMemcpyAsync(pinned, values, count * sizeof(float), cudaMemcpyDeviceToHost));
         }));
  report("seconds", stream_seconds(11, [&] { dump(values, count); }));
}

void reduce(float* values, int64_t count) {
  float* sum = random_on_device(1);
  size_t bytes = 0;
  must(cub::DeviceReduce::Sum(nullptr, bytes, values, sum, count));
  void* scratch = random_on_device<char>(bytes);
  report("cub", stream_seconds(
                    11, [&] { must(cub::DeviceReduce::Sum(scratch, bytes, values, sum, count)); }));
  report("sum", to_host(sum, 1)[0]);
  must(cudaMemset(values + count - 5, 0xff, sizeof(float))); // a NaN, which a trigger must find
  report("seconds", stream_seconds(11, [&] { dump(values, count); }));
  report("parameter", stream_seconds(11, [&] { take<<<1, 256>>>(values, count); }));
  const __half* halves = random_on_device<__half>(2 * count);
  report("half", stream_seconds(11, [&] { dump(halves, 2 * count); }));
}

// Plain writes, in the pieces of 1 MiB that a program would use.
void write_file(const char* path, const std::vector<float>& values, int repeats) {
  const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  constexpr size_t piece = size_t{1} << 18;
  for (int i = 0; i < repeats; ++i)
    for (size_t at = 0; at < values.size(); at += piece)
      if (write(file, &values[at], std::min(piece, values.size() - at) * sizeof(float)) < 0)
        std::exit(1);
  close(file);
}

int main(int /*argc*/, char** argv) {
  const std::string mode = argv[1];
  const int64_t count = std::stoll(argv[2]);
  float* values = random_on_device(count);
  if (mode == "hold") {
    hold(values, count);
  } else if (mode == "reduce") {
    reduce(values, count);
  } else if (mode == "write") {
    const std::vector<float> copy = to_host(values, count);
    report("seconds", wall_seconds([&] { write_file(argv[4], copy, std::stoi(argv[3])); }));
  } else {
    report("seconds", wall_seconds([&] {
             for (int i = 0; i < std::stoi(argv[3]); ++i)
               dump(values, count);
           }));
    report_peak_memory();
  }
}

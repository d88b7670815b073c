// Values from the device to a text file, end to end. usage: text MODE COUNT
#include "bench.h"

__global__ void printf_tensor(const float* values, int count) {
  for (int i = 0; i < count; ++i)
    printf("%.4f, ", values[i]);
}

__global__ void printf_scalars(const float* values) {
  const float value = values[(blockIdx.x * blockDim.x) + threadIdx.x];
  printf("value = %.4f  (block=%u, thread=%u)\n", value, blockIdx.x, threadIdx.x);
}

__global__ void dump_scalars(const float* values) {
  [[debug_print::when(true)]] const float value = values[(blockIdx.x * blockDim.x) + threadIdx.x];
}

int main(int /*argc*/, char** argv) {
  const std::string mode = argv[1];
  const int size = std::stoi(argv[2]);
  const float* values = random_on_device(size);
  const auto run = [&](int count) {
    if (mode == "tensor")
      [[debug_print::shape(count), debug_print(values)]];
    else if (mode == "scalars")
      dump_scalars<<<count / 256, 256>>>(values);
    else if (mode == "printf_tensor")
      printf_tensor<<<1, 1>>>(values, count);
    else
      printf_scalars<<<count / 256, 256>>>(values);
  };
  wall_seconds([&] { run(256); });
  const int repeats = mode.find("printf") == std::string::npos ? 5 : 1;
  report("seconds", median_of(repeats, [&] {
           std::puts("\ntimed");
           return wall_seconds([&] { run(size); });
         }));
}

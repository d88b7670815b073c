// The time that printing a shared tile adds to a kernel. usage: tile
#include "bench.h"

#include <cute/tensor.hpp>

template <int Rows> using tile_type = float[Rows][32];

template <int Rows> __device__ void load(tile_type<Rows>& tile, const float* values) {
  for (unsigned i = threadIdx.x; i < Rows * 32; i += blockDim.x)
    tile[i / 32][i % 32] = values[i];
  __syncthreads();
}

template <class Layout> __device__ auto as_tensor(tile_type<32>& tile, Layout layout) {
  return cute::make_tensor(cute::make_smem_ptr(&tile[0][0]), layout);
}

using row_major =
    cute::Layout<cute::Shape<cute::_32, cute::_32>, cute::Stride<cute::_32, cute::_1>>;

// What a kernel leaves behind. The first thread is the one that prints, and so the last to finish.
struct result {
  float values[256];
  long long cycles;

  __device__ void finish(float value, long long start) {
    values[threadIdx.x] = value;
    if (threadIdx.x == 0)
      cycles = clock64() - start;
  }
};

__global__ void plain(const float* values, result* out) {
  const long long start = clock64();
  __shared__ tile_type<32> tile;
  load(tile, values);
  out->finish(tile[threadIdx.x % 32][1], start);
}

__global__ void with_print_tensor(const float* values, result* out) {
  const long long start = clock64();
  __shared__ tile_type<32> tile;
  load(tile, values);
  if (threadIdx.x == 0)
    cute::print_tensor(as_tensor(tile, row_major{}));
  out->finish(tile[threadIdx.x % 32][1], start);
}

template <int Rows> __global__ void with_array(const float* values, result* out) {
  const long long start = clock64();
  __shared__ tile_type<Rows> tile;
  load(tile, values);
  [[debug_print("array", tile)]];
  out->finish(tile[threadIdx.x % 32][1], start);
}

__global__ void with_swizzle(const float* values, result* out) {
  const long long start = clock64();
  __shared__ tile_type<32> tile;
  const auto swizzled = as_tensor(tile, cute::composition(cute::Swizzle<3, 2, 3>{}, row_major{}));
  for (int i = static_cast<int>(threadIdx.x); i < 1024; i += 256)
    swizzled(i / 32, i % 32) = values[i];
  __syncthreads();
  [[debug_print(swizzled)]];
  out->finish(tile[threadIdx.x % 32][1], start);
}

int main() {
  const float* values = random_on_device(320 * 32);
  result* out = to_device<result>({{}});
  int kilohertz = 0;
  must(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0));
  // The kernel's own time, and the stream's, which includes the launches around the kernel.
  const auto time = [&](int count, void (*kernel)(const float*, result*)) {
    const auto launch = [&] { kernel<<<1, 256>>>(values, out); };
    const double in_stream = stream_seconds(count, launch);
    return std::pair(median_of(count,
                               [&] {
                                 wall_seconds(launch);
                                 return static_cast<double>(to_host(out, 1)[0].cycles) / kilohertz /
                                        1e3;
                               }),
                     in_stream);
  };
  const auto alone = time(21, plain);
  const auto report_added = [&](const std::string& name, std::pair<double, double> seconds) {
    report(name.c_str(), seconds.first - alone.first);
    report((name + "_stream").c_str(), seconds.second - alone.second);
  };
  report_added("array", time(21, with_array<32>));
  report_added("tenfold", time(21, with_array<320>));
  report_added("swizzled", time(21, with_swizzle));
  report_added("print_tensor", time(5, with_print_tensor));
}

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

__global__ void plain(const float* values, float* out) {
  __shared__ tile_type<32> tile;
  load(tile, values);
  out[threadIdx.x] = tile[threadIdx.x % 32][1];
}

__global__ void with_print_tensor(const float* values, float* out) {
  __shared__ tile_type<32> tile;
  load(tile, values);
  if (threadIdx.x == 0)
    cute::print_tensor(as_tensor(tile, row_major{}));
  out[threadIdx.x] = tile[threadIdx.x % 32][1];
}

template <int Rows> __global__ void with_array(const float* values, float* out) {
  __shared__ tile_type<Rows> tile;
  load(tile, values);
  [[debug_print("array", tile)]];
  out[threadIdx.x] = tile[threadIdx.x % 32][1];
}

__global__ void with_swizzle(const float* values, float* out) {
  __shared__ tile_type<32> tile;
  const auto swizzled = as_tensor(tile, cute::composition(cute::Swizzle<3, 2, 3>{}, row_major{}));
  for (int i = static_cast<int>(threadIdx.x); i < 1024; i += 256)
    swizzled(i / 32, i % 32) = values[i];
  __syncthreads();
  [[debug_print(swizzled)]];
  out[threadIdx.x] = tile[threadIdx.x % 32][1];
}

int main() {
  const float* values = random_on_device(320 * 32);
  float* out = random_on_device(256);
  const auto time = [&](int count, void (*kernel)(const float*, float*)) {
    return stream_seconds(count, [&] { kernel<<<1, 256>>>(values, out); });
  };
  const double alone = time(21, plain);
  report("array", time(21, with_array<32>) - alone);
  report("tenfold", time(21, with_array<320>) - alone);
  report("swizzled", time(21, with_swizzle) - alone);
  report("print_tensor", time(5, with_print_tensor) - alone);
}

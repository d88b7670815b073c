// Random views print alike by every route: from host memory, queued by the host, as a kernel's
// parameter, and by one thread, with strides or through an accessor.
// RUN: %cuda %s -o %t
// GPU: %python %S/Inputs/routes.py %t
#include "gpu_test.h"

#include <cuda/std/complex>
#include <cuda/std/mdspan>
#include <cuda_fp8.h>
#include <debug_print/debug_print.h>
#include <random>

constexpr int rank = 5;
constexpr int middle = 20000;

template <class T, bool Strided> struct window {
  const T* base;
  debug_print::dims<rank> shape;
  debug_print::dims<rank> stride;
};

template <class T, bool Strided> struct debug_print::tensor_traits<window<T, Strided>> {
  __host__ __device__ static auto view(const window<T, Strided>& w) {
    if constexpr (Strided) {
      return strided(w.base, w.shape, w.stride);
    } else {
      return indexed<T>(w.shape, [w](const dims<rank>& index) {
        index_t offset = 0;
        for (int axis = 0; axis < rank; ++axis)
          offset += index[axis] * w.stride[axis];
        return w.base[offset];
      });
    }
  }
};

template <class T>
__global__ void show([[debug_print::at(init)]] window<T, true> parameter,
                     [[debug_print::at(exit)]] window<T, false> indexed_parameter) {
  [[debug_print("thread", parameter)]];
  [[debug_print("accessor", indexed_parameter)]];
}

template <class T> void check(std::mt19937& random) {
  std::vector<unsigned char> bytes(2 * middle * sizeof(T));
  for (unsigned char& byte : bytes)
    byte = random() % (std::is_same_v<T, bool> ? 2 : 256);
  const auto* on_device = reinterpret_cast<const T*>(to_device(bytes));
  for (int trial = 0; trial < 8; ++trial) {
    window<T, true> host{reinterpret_cast<const T*>(bytes.data()) + middle + trial, {}, {}};
    for (int axis = 0; axis < rank; ++axis) {
      host.shape[axis] = 1 + static_cast<int>(random() % (axis == rank - 1 ? 70 : 4));
      host.stride[axis] = static_cast<int>(random() % 101) - 50;
    }
    if (trial % 2 == 0)
      host.stride = debug_print::row_major(host.shape);
    const window<T, true> queued{on_device + middle + trial, host.shape, host.stride};
    [[debug_print(host, queued)]];
    constexpr unsigned block_sizes[] = {1, 7, 48, 256};
    show<T><<<2, block_sizes[trial / 2]>>>(queued, {queued.base, host.shape, host.stride});
    must(cudaDeviceSynchronize());
  }
}

using matrix = cuda::std::mdspan<int, cuda::std::dextents<int, 2>, cuda::std::layout_left>;

__global__ void last([[debug_print::at(exit)]] matrix columns) { ++columns(blockIdx.x, 1); }

int main() {
  std::mt19937 random(1); // NOLINT(*-random-generator-seed): a failure must repeat
  check<bool>(random);
  check<__nv_fp8_e4m3>(random);
  check<short>(random);
  check<float>(random);
  check<long>(random);
  check<cuda::std::complex<double>>(random);
  last<<<2, 1>>>(matrix(ramp<int>(4), 2, 2));
  must(cudaDeviceSynchronize());
}

// Host code dumps device tensors and slices of them, then the inside of a captured graph.
// REQUIRES: cublas
// RUN: %cuda %s -o %t -lcublas
// RUN: %plain_cuda %s -o %t.plain -lcublas
// GPU: %python %source/test/support/compare_dumps.py %t %t.plain
#include "example.h"

#include <algorithm>
#include <cstdint>
#include <cublas_v2.h>

template <class T> void show_slices() {
  const T* data = ramp<T>(24);
  [[debug_print::shape(24), debug_print("1D", data)]];
  [[debug_print::shape(4, 6), debug_print("2D", data)]];
  [[debug_print::shape(2, 3, 4), debug_print("3D", data)]];
  [[debug_print::shape(8), debug_print::stride(3), debug_print("1D[::3]", data)]];
  [[debug_print::shape(3, 2), debug_print::stride(6, 2), debug_print("2D[1:, 2::2]", data + 8)]];
  [[debug_print::shape(2, 3, 1), debug_print::stride(12, 4, 1),
    debug_print("3D[:, :, 3:]", data + 3)]];
  finish("slices");

  for (const char* whole : {"1D", "2D", "3D"})
    reference(whole, 1, 24, [](int, int i) { return i; });
  reference("1D[::3]", 1, 8, [](int, int i) { return 3 * i; });
  reference("2D[1:, 2::2]", 3, 2, [](int i, int j) { return (i + 1) * 6 + 2 + 2 * j; });
  reference("3D[:, :, 3:]", 2, 3, [](int i, int j) { return i * 12 + j * 4 + 3; });
}

__global__ void relu(float* values) { values[threadIdx.x] = fmaxf(values[threadIdx.x], 0); }

void show_graph() {
  constexpr int n = 8;
  constexpr size_t count = size_t{n} * n;
  const std::vector<float> weights = random_values(count, 7);
  const float* w = to_device(weights);
  float* x = ramp<float>(count);
  float* hidden = ramp<float>(count);
  cudaStream_t stream = nullptr;
  cublasHandle_t blas = nullptr;
  must(cudaStreamCreate(&stream));
  cublasCreate(&blas);
  cublasSetStream(blas, stream);
  const auto multiply = [&](float* to, const float* from) {
    const float one = 1;
    const float zero = 0;
    cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, w, n, from, n, &zero, to, n);
  };
  const auto show = [&]([[maybe_unused]] const char* title, [[maybe_unused]] const float* matrix) {
    [[debug_print::shape(n, n), debug_print::stream(stream), debug_print(title, matrix)]];
  };

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t chain = nullptr;
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  multiply(hidden, x);
  show("x @ w", hidden);
  relu<<<1, count, 0, stream>>>(hidden);
  show("relu", hidden);
  multiply(x, hidden);
  show("output", x);
  must(cudaStreamEndCapture(stream, &graph));
  must(cudaGraphInstantiate(&chain, graph));

  for (unsigned replay = 0; replay < 3; ++replay) {
    const std::vector<float> input = random_values(count, replay);
    must(cudaMemcpyAsync(x, input.data(), count * sizeof(float), cudaMemcpyHostToDevice, stream));
    must(cudaGraphLaunch(chain, stream));
    finish("replay");
    print_fingerprint(to_host(x, count));

    const auto times_w = [&](auto left) {
      return [&weights, left](int i, int j) {
        double sum = 0;
        for (int k = 0; k < n; ++k)
          sum += left(i, k) * weights[k * n + j];
        return sum;
      };
    };
    const auto product = times_w([&](int i, int j) { return double{input[i * n + j]}; });
    const auto rectified = [&](int i, int j) { return std::max(product(i, j), 0.0); };
    reference("x @ w", n, n, product);
    reference("relu", n, n, rectified);
    reference("output", n, n, times_w(rectified));
  }
  cublasDestroy(blas);
}

int main() {
  show_slices<int32_t>();
  show_slices<int64_t>();
  show_slices<float>();
  show_graph();
}

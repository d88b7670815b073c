// A WMMA GEMM in each of its three shapes. An accumulator prints as the matrix that it stands for.
// RUN: %cuda %s -o %t
// RUN: %plain_cuda %s -o %t.plain
// RUN: %same_code %t %t.plain
// GPU: %python %source/test/support/compare_dumps.py %t %t.plain
#include "example.h"

#include <cuda_fp16.h>
#include <mma.h>

namespace wmma = nvcuda::wmma;
constexpr int n = 64;

template <int Rows, int Columns> __global__ void gemm(float* c, const half* a, const half* b) {
  [[debug_print]] alignas(32) __shared__ half a_tile[Rows][n];
  for (unsigned i = threadIdx.x; i < Rows * n; i += 32)
    a_tile[i / n][i % n] = a[blockIdx.y * Rows * n + i];
  __syncthreads();

  wmma::fragment<wmma::matrix_a, Rows, Columns, 16, half, wmma::row_major> a_part;
  wmma::fragment<wmma::matrix_b, Rows, Columns, 16, half, wmma::row_major> b_part;
  [[debug_print]] wmma::fragment<wmma::accumulator, Rows, Columns, 16, float> sums;
  wmma::fill_fragment(sums, 0);
  for (size_t k = 0; k < n; k += 16) {
    wmma::load_matrix_sync(a_part, &a_tile[0][k], n);
    wmma::load_matrix_sync(b_part, b + k * n + size_t{blockIdx.x} * Columns, n);
    wmma::mma_sync(sums, a_part, b_part, sums);
  }
  wmma::store_matrix_sync(c + size_t{blockIdx.y} * Rows * n + size_t{blockIdx.x} * Columns, sums, n,
                          wmma::mem_row_major);
}

template <int Rows, int Columns> void run() {
  constexpr size_t count = size_t{n} * n;
  const std::vector<half> a = random_values<half>(count, Rows);
  const std::vector<half> b = random_values<half>(count, Columns + 1);
  float* c = ramp<float>(count);
  gemm<Rows, Columns><<<dim3(n / Columns, n / Rows), 32>>>(c, to_device(a), to_device(b));
  finish("gemm");
  print_fingerprint(to_host(c, count));

  reference("a_tile", Rows, n, [&](int i, int j) { return float(a[i * n + j]); });
  reference("sums", Rows, Columns, [&](int i, int j) {
    double sum = 0;
    for (int k = 0; k < n; ++k)
      sum += double{float(a[i * n + k])} * float(b[k * n + j]);
    return sum;
  });
}

int main() {
  run<16, 16>();
  run<32, 8>();
  run<8, 32>();
}

// A CuTe tensor-core GEMM: a swizzled shared tile in logical order, and the accumulator as a matrix.
// REQUIRES: cutlass
// RUN: %cuda %s -o %t -isystem %cutlass
// RUN: %plain_cuda %s -o %t.plain -isystem %cutlass
// RUN: %same_code %t %t.plain
// GPU: %python %source/test/support/compare_dumps.py %t %t.plain
#include "example.h"

#include <cute/tensor.hpp>

using namespace cute; // NOLINT(google-build-using-namespace)

constexpr int n = 128;
using tile_layout =
    decltype(composition(Swizzle<3, 3, 3>{}, Layout<Shape<_32, _64>, Stride<_64, _1>>{}));
using mma_type = decltype(make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN{}, Layout<Shape<_2, _2>>{}));

// c = a * transpose(b)
__global__ void gemm_kernel(float* c, const half_t* a, const half_t* b) {
  const auto whole = make_layout(Shape<Int<n>, Int<n>>{}, LayoutRight{});
  const auto tile = Shape<_32, _64>{};
  Tensor a_tiles =
      local_tile(make_tensor(make_gmem_ptr(a), whole), tile, make_coord(blockIdx.x, _));
  Tensor b_tiles =
      local_tile(make_tensor(make_gmem_ptr(b), whole), tile, make_coord(blockIdx.y, _));
  Tensor c_tile = local_tile(make_tensor(make_gmem_ptr(c), whole), Shape<_32, _32>{},
                             make_coord(blockIdx.x, blockIdx.y));

  __shared__ uint16_t storage[2][cosize_v<tile_layout>];
  [[debug_print::at(sync)]] Tensor a_shared =
      make_tensor(make_smem_ptr<half_t>(storage[0]), tile_layout{});
  Tensor b_shared = make_tensor(make_smem_ptr<half_t>(storage[1]), tile_layout{});

  const mma_type mma;
  const auto own = mma.get_slice(threadIdx.x);
  const Tensor places = own.partition_C(make_identity_tensor(shape(c_tile)));
  [[using debug_print: gather(block), coords(places), at(exit)]] Tensor sums =
      own.partition_fragment_C(c_tile);
  clear(sums);
  for (int k = 0; k < n / 64; ++k) {
    for (unsigned i = threadIdx.x; i < 32 * 64; i += 128) {
      a_shared(i) = a_tiles(_, _, k)(i);
      b_shared(i) = b_tiles(_, _, k)(i);
    }
    __syncthreads();
    gemm(mma, own.partition_A(a_shared), own.partition_B(b_shared), sums);
    __syncthreads();
  }
  copy(sums, own.partition_C(c_tile));
}

int main() {
  constexpr size_t count = size_t{n} * n;
  const std::vector<half_t> a = random_values<half_t>(count, 5);
  const std::vector<half_t> b = random_values<half_t>(count, 6);
  float* c = ramp<float>(count);
  gemm_kernel<<<dim3(n / 32, n / 32), 128>>>(c, to_device(a), to_device(b));
  finish("gemm");
  print_fingerprint(to_host(c, count));

  for (int barrier = 0; barrier < 2 * n / 64; ++barrier)
    reference("a_shared", 32, 64,
              [&](int i, int j) { return float(a[i * n + barrier / 2 * 64 + j]); });
  reference("sums", 32, 32, [&](int i, int j) {
    double sum = 0;
    for (int k = 0; k < n; ++k)
      sum += double{float(a[i * n + k])} * float(b[j * n + k]);
    return sum;
  });
}

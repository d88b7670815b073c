// The instructions under hopper_gemm.cu, wrapped as such kernels usually wrap them.
#ifndef DEBUG_PRINT_HOPPER_PTX_H
#define DEBUG_PRINT_HOPPER_PTX_H

#include "gpu_test.h"

#include <cuda.h>
#include <cuda_fp16.h>

#include <cstdint>

// For tiles of 64 columns, which span the swizzle's 128 bytes.
inline CUtensorMap map_tiles(half* matrix, cuuint64_t height, cuuint64_t width,
                             cuuint32_t tile_height) {
  void* encode = nullptr;
  must(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000,
                                        cudaEnableDefault));
  const cuuint64_t extents[] = {width, height};
  const cuuint64_t pitch = width * sizeof(half);
  const cuuint32_t box[] = {64, tile_height};
  const cuuint32_t steps[] = {1, 1};
  CUtensorMap map{};
  must(static_cast<cudaError_t>(reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
      &map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, matrix, extents, &pitch, box, steps,
      CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE)));
  return map;
}

__device__ inline uint32_t shared_address(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

__device__ inline void init_barrier(uint64_t& barrier, uint32_t arrivals) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async;"
               :
               : "r"(shared_address(&barrier)), "r"(arrivals)
               : "memory");
}

__device__ inline void arrive(uint64_t& barrier) {
  asm volatile("mbarrier.arrive.shared.b64 _, [%0];" : : "r"(shared_address(&barrier)) : "memory");
}

__device__ inline void expect_bytes(uint64_t& barrier, uint32_t bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
               :
               : "r"(shared_address(&barrier)), "r"(bytes)
               : "memory");
}

// It gives up after some seconds, so that a mistake cannot hold the GPU.
__device__ inline void wait(uint64_t& barrier, uint32_t parity) {
  uint32_t done = 0;
  for (const long long start = clock64(); done == 0 && clock64() - start < 8000000000;)
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2;"
                 " selp.u32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(shared_address(&barrier)), "r"(parity)
                 : "memory");
}

__device__ inline void load_tile(void* tile, const CUtensorMap& map, uint32_t row, uint32_t column,
                                 uint64_t& barrier) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
               " [%0], [%1, {%2, %3}], [%4];"
               :
               : "r"(shared_address(tile)), "l"(&map), "r"(column), "r"(row),
                 "r"(shared_address(&barrier))
               : "memory");
}

// A swizzle of 128 bytes, with 1024 between groups of 8 rows.
__device__ inline uint64_t describe_tile(const half* tile) {
  return (shared_address(tile) >> 4) | (1ULL << 16) | (64ULL << 32) | (1ULL << 62);
}

__device__ inline void multiply(float (&d)[8], const half (&a)[64][64], const half (&b)[16][64]) {
  asm volatile("wgmma.fence.sync.aligned;" : : : "memory");
#pragma unroll
  for (int k = 0; k < 64; k += 16)
    asm volatile("wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16"
                 " {%0, %1, %2, %3, %4, %5, %6, %7}, %8, %9, 1, 1, 1, 0, 0;"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]),
                   "+f"(d[6]), "+f"(d[7])
                 : "l"(describe_tile(&a[0][k])), "l"(describe_tile(&b[0][k])));
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]), "+f"(d[6]),
                 "+f"(d[7])
               :
               : "memory");
}

#endif

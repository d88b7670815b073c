// A tile that TMA loads. Its element at row-major position i is i % 251.
#ifndef DEBUG_PRINT_TEST_TMA_TILE_H
#define DEBUG_PRINT_TEST_TMA_TILE_H

#include "gpu_test.h"

#include <cuda.h>

#include <cstdint>

constexpr int tile_rows = 16;

// Rows of 32, 64 or 128 bytes are swizzled in that mode, and rows of 16 not at all.
template <class T> CUtensorMap map_of_ramp(int row_bytes) {
  const cuuint32_t box[] = {static_cast<cuuint32_t>(row_bytes / sizeof(T)), tile_rows};
  std::vector<T> values(size_t{box[0]} * box[1]);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<T>(i % 251);
  void* memory = to_device(values);

  void* encode = nullptr;
  must(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000,
                                        cudaEnableDefault));
  const cuuint64_t extents[] = {box[0], box[1]};
  const cuuint64_t pitch = row_bytes;
  const cuuint32_t steps[] = {1, 1};
  const CUtensorMapDataType types[] = {CU_TENSOR_MAP_DATA_TYPE_UINT8,
                                       CU_TENSOR_MAP_DATA_TYPE_UINT16,
                                       CU_TENSOR_MAP_DATA_TYPE_UINT32};
  CUtensorMap map{};
  must(static_cast<cudaError_t>(reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
      &map, types[sizeof(T) / 2], 2, memory, extents, &pitch, box, steps,
      CU_TENSOR_MAP_INTERLEAVE_NONE, static_cast<CUtensorMapSwizzle>(__builtin_ctz(row_bytes / 16)),
      CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE)));
  return map;
}

// For a block of one thread.
__device__ inline void load_tile(void* tile, unsigned bytes, const CUtensorMap& map) {
  __shared__ uint64_t barrier;
  const auto shared = [](const void* p) {
    return static_cast<unsigned>(__cvta_generic_to_shared(p));
  };
  asm volatile("mbarrier.init.shared.b64 [%0], 1;"
               "fence.proxy.async;"
               "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
               "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
               " [%2], [%3, {%4, %4}], [%0];"
               :
               : "r"(shared(&barrier)), "r"(bytes), "r"(shared(tile)), "l"(&map), "r"(0)
               : "memory");
  unsigned done = 0;
  for (const long long end = clock64() + 1000000000; done == 0 && clock64() < end;)
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
        : "=r"(done)
        : "r"(shared(&barrier))
        : "memory");
  asm volatile("mbarrier.inval.shared.b64 [%0];" : : "r"(shared(&barrier)) : "memory");
}

#endif

// Tensor maps as they were encoded, wgmma descriptors, and the banks of shared tiles.
// REQUIRES: hopper, slow
// RUN: %cuda %s -o %t
// GPU: %t | FileCheck %s
// GPU: env DEBUG_PRINT_TRACE=%t.trace %t && debug-print show %t.trace | FileCheck %s
// GPU: env DEBUG_PRINT_FORMAT=banks %t | FileCheck %s --check-prefix=BANKS
// GPU: debug-print show %t.trace --format=banks | FileCheck %s --check-prefix=TRACED
#include "Inputs/tma_tile.h"

struct problem {
  int steps;
  CUtensorMap input;
};

template <class Function> Function* from_driver(const char* name) {
  void* found = nullptr;
  must(cudaGetDriverEntryPointByVersion(name, &found, 12000, cudaEnableDefault));
  return reinterpret_cast<Function*>(found);
}

__global__ void load([[debug_print]] const __grid_constant__ CUtensorMap map,
                     [[debug_print]] const __grid_constant__ problem both,
                     const CUtensorMap* in_memory) {
  // CHECK: map = {address=0x[[#%x,FIRST:]], dtype=u32, extents=[32, 16], byte_strides=[128], box=[32, 16], element_strides=[1, 1], interleave=none, swizzle=128B, l2_promotion=none, fill=zero}
  // CHECK: both = {steps=3, input={address=0x{{.*}}, dtype=u8, extents=[32, 16], byte_strides=[32], {{.*}} swizzle=32B,
  [[debug_print(*in_memory)]];
  // CHECK: *in_memory = {address=0x[[#%x,FIRST]], dtype=u32,

  alignas(1024) __shared__ uint32_t tile[tile_rows][32];
  load_tile(tile, sizeof tile, map);
  const uint64_t start = __cvta_generic_to_shared(tile);
  const uint64_t word = (start >> 4) | (1ULL << 16) | (64ULL << 32) | (5ULL << 49) | (1ULL << 62);
  [[debug_print::dtype(wgmma_descriptor), debug_print(word)]];
  // CHECK: word = {start=0x{{[48c]}}00, leading_offset=16, stride_offset=1024, base_offset=5, swizzle=128B}

  [[debug_print::swizzle(128), debug_print(tile)]];
  // BANKS: name=tile, {{.*}}, banks:
  // BANKS-NEXT: {{\[\[}} 0, 1, 2, 3, 4, 5, 6, 7, 8,
  // BANKS-NEXT: [ 4, 5, 6, 7, 0, 1, 2, 3, 12,
  // BANKS-NEXT: [ 8, 9, 10, 11, 12, 13, 14, 15, 0,
  // TRACED: name=tile, {{.*}}, its banks are not known; values:
  // TRACED-NEXT: {{\[\[}} 0, 1, 2,
  [[using debug_print: shape(3, 2), stride(33, 1)]] [[debug_print("padded", tile)]];
  // BANKS: name=padded, {{.*}}, banks:
  // BANKS-NEXT: {{\[\[}}0, 1],
  // BANKS-NEXT: [1, 2],
  // TRACED: name=padded, {{.*}}, banks:
  // TRACED-NEXT: {{\[\[}}0, 1],
  // TRACED-NEXT: [1, 2],
  const auto* pairs = reinterpret_cast<const ushort4*>(tile);
  [[using debug_print: shape(2), layout([](int i) { return 17 - i; })]] [[debug_print(pairs)]];
  // BANKS: name=pairs, {{.*}}, banks:
  // BANKS-NEXT: {{\[\[}}2, 2, 3, 3],
  // BANKS-NEXT: [0, 0, 1, 1]]
  [[using debug_print: shape(10), dtype(u4)]] [[debug_print("nibbles", tile)]];
  // BANKS: [0, 0, 0, 0, 0, 0, 0, 0, 1, 1]
  const int own[] = {7, 8};
  [[using debug_print: shape(2), layout([](int i) { return 1 - i; })]] [[debug_print(own)]];
  // BANKS: [8, 7]
}

int main() {
  CUtensorMap map = map_of_ramp<uint32_t>(128);
  const problem both{3, map_of_ramp<uint8_t>(32)};
  load<<<1, 1>>>(map, both, to_device<CUtensorMap>({map}));
  finish("kernel");

  auto* other = ramp<float>(1 << 16);
  must(static_cast<cudaError_t>(
      from_driver<decltype(cuTensorMapReplaceAddress)>("cuTensorMapReplaceAddress")(&map, other)));
  [[debug_print(static_cast<long>(reinterpret_cast<uintptr_t>(other)), map)]];
  // CHECK: (other)) = [[#OTHER:]]
  // CHECK: map = {address=0x[[#%x,OTHER]], dtype=u32, extents=[32, 16],

  const cuuint64_t extents[] = {32, 8, 6, 2};
  const cuuint64_t strides[] = {128, 1024, 6144};
  const int lower[] = {-1, -2};
  const int upper[] = {-3, 0};
  const cuuint32_t steps[] = {1, 2, 1, 1};
  CUtensorMap image{};
  must(static_cast<cudaError_t>(
      from_driver<decltype(cuTensorMapEncodeIm2col)>("cuTensorMapEncodeIm2col")(
          &image, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 4, other, extents, strides, lower, upper, 16, 64,
          steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_64B,
          CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA)));
  [[debug_print(image)]];
  // CHECK: image = {{.*}} dtype=f32, extents=[32, 8, 6, 2], byte_strides=[128, 1024, 6144], lower_corner=[-1, -2], upper_corner=[-3, 0], channels=16, pixels=64, element_strides=[1, 2, 1, 1], interleave=none, swizzle=64B, l2_promotion=256B, fill=nan}

  map.opaque[4] ^= 1;
  const CUtensorMap* maps = to_device<CUtensorMap>({image, map});
  [[debug_print::shape(2), debug_print(maps)]];
  finish("host");
  // CHECK: name=maps, {{.*}} space=global
  // CHECK-NEXT: lower_corner=[-1, -2], {{.*}}<not known: debug_print did not see this tensor map encoded
}

// Each GMMA atom, dense and sparse, as a tensor and as a layout, against a tile that TMA filled. UMMA
// uses the same atoms, and one more that only Blackwell's TMA can fill.
// REQUIRES: hopper, cutlass, slow
// RUN: %cuda %s -o %t -isystem %cutlass
// GPU: env DEBUG_PRINT_FORMAT=json %t | %python %S/Inputs/tma_atoms.py 24
#include "Inputs/tma_tile.h"

#include <cute/tensor.hpp>

#include <cute/atom/mma_atom.hpp>

template <class T, class Atom, class SparseAtom, bool KMajor>
__global__ void show(const __grid_constant__ CUtensorMap map) {
  using namespace cute; // NOLINT(google-build-using-namespace)
  constexpr int width = size(Atom{}) / 8;
  alignas(1024) __shared__ T raw[tile_rows * width];
  load_tile(raw, sizeof raw, map);
  constexpr int mn = KMajor ? tile_rows : width;
  constexpr int k = KMajor ? width : tile_rows;
  const auto dense = tile_to_shape(Atom{}, Shape<Int<mn>, Int<k>>{});
  const auto sparse = tile_to_shape(SparseAtom{}, Shape<Int<mn>, Int<2 * k>>{});
  [[debug_print(KMajor, raw, make_tensor(make_smem_ptr(&raw[0]), dense), dense)]];
  [[debug_print(make_tensor(make_smem_ptr<sparse_elem<2, T>>(&raw[0]), sparse), sparse)]];
}

#define SHOW_BOTH(mode, bytes)                                                                     \
  show<T, Layout_K_##mode##_Atom<T>, Layout_K_##mode##_SpAtom<T, 2>, true>                         \
      <<<1, 1>>>(map_of_ramp<T>(bytes));                                                           \
  show<T, Layout_MN_##mode##_Atom<T>, Layout_MN_##mode##_SpAtom<T, 2>, false>                      \
      <<<1, 1>>>(map_of_ramp<T>(bytes));                                                           \
  must(cudaDeviceSynchronize())

template <class T> void show_all() {
  using namespace cute::GMMA; // NOLINT(google-build-using-namespace)
  SHOW_BOTH(INTER, 16);
  SHOW_BOTH(SW32, 32);
  SHOW_BOTH(SW64, 64);
  SHOW_BOTH(SW128, 128);
}

int main() {
  show_all<uint8_t>();
  show_all<uint16_t>();
  show_all<uint32_t>();
}

// nvcuda::wmma::fragment. A warp's fragments are gathered; an accumulator's become its matrix.
#ifndef DEBUG_PRINT_ADAPTERS_WMMA_H
#define DEBUG_PRINT_ADAPTERS_WMMA_H

#include "../tensor_traits.h"

namespace debug_print {
namespace detail {

template <int Rows, int Columns, bool Known> struct accumulator_layout {};

// CUDA does not document this. From Turing on, an accumulator is made of the 8 x 8 tiles of
// mma.sync, in which a lane holds two neighbours of a row; the wide shape is the tall one transposed.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750
template <int Rows, int Columns> struct accumulator_layout<Rows, Columns, true> {
  DEBUG_PRINT_FN static dims<2> place(int lane, int i) {
    constexpr bool transposed = Columns > Rows;
    constexpr int tiles_down = (transposed ? Columns : Rows) / 8;
    const int down = (lane / 4) + (8 * (i / 2 % tiles_down));
    const int across = (lane % 4 * 2) + (i % 2) + (8 * (i / 2 / tiles_down));
    return transposed ? dims<2>(across, down) : dims<2>(down, across);
  }
};
#endif

template <class Fragment> DEBUG_PRINT_FN constexpr dtype packed_fragment_dtype() {
  using element = typename Fragment::element_type;
  if (is_named<element>("nvcuda::wmma::experimental::precision::b1"))
    return dtype::u1;
  return is_named<element>("nvcuda::wmma::experimental::precision::s4") ? dtype::i4 : dtype::u4;
}

} // namespace detail

template <template <class, int, int, int, class, class> class Fragment, class Use, int M, int N,
          int K, class Element, class Layout>
struct tensor_traits<
    Fragment<Use, M, N, K, Element, Layout>,
    only_if<is_named<Fragment<Use, M, N, K, Element, Layout>>("nvcuda::wmma::fragment")>>
    : detail::accumulator_layout<M, N, is_named<Use>("nvcuda::wmma::accumulator")> {
  using fragment = Fragment<Use, M, N, K, Element, Layout>;
  static constexpr bool nests_in_kernels = true;
  static constexpr storage kept = storage::registers;
  static constexpr gather_scope gathered = gather_scope::warp;

  DEBUG_PRINT_FN static auto view(const fragment& f) {
    constexpr int count = fragment::num_elements;
    if constexpr (count == static_cast<int>(fragment::num_storage_elements))
      return strided(f.x, dims<1>(count));
    else
      return strided<packed<detail::packed_fragment_dtype<fragment>()>>(f.x, dims<1>(count));
  }
};

} // namespace debug_print

#endif

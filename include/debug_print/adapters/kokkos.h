// Kokkos's views, in the layouts that have strides.
#ifndef DEBUG_PRINT_ADAPTERS_KOKKOS_H
#define DEBUG_PRINT_ADAPTERS_KOKKOS_H

#include "../tensor_traits.h"

namespace debug_print {

template <class T>
struct tensor_traits<
    T, only_if<is_named<T>("Kokkos::View") &&
               is_named<typename T::array_layout>("Kokkos::LayoutLeft", "Kokkos::LayoutRight",
                                                  "Kokkos::LayoutStride")>> {
  static constexpr bool nests_in_kernels = true;
  DEBUG_PRINT_FN static auto view(const T& tensor) {
    constexpr int rank = T::traits::rank;
    dims<rank> shape;
    dims<rank> stride;
    if constexpr (rank != 0) {
      for (int i = 0; i < rank; ++i) {
        shape[i] = static_cast<index_t>(tensor.extent(i));
        stride[i] = static_cast<index_t>(tensor.stride(i));
      }
    }
    return strided(tensor.data(), shape, stride);
  }
};

} // namespace debug_print

#endif

// MatX's dense tensors, and the form that they take inside an operator or a kernel.
#ifndef DEBUG_PRINT_ADAPTERS_MATX_H
#define DEBUG_PRINT_ADAPTERS_MATX_H

#include "../tensor_traits.h"

namespace debug_print {

template <class T>
struct detail::element_traits<T, only_if<is_named<T>("matx::matxHalf")>>
    : element_traits<typename T::value_type> {};

template <class T>
struct tensor_traits<T, only_if<is_named<T>("matx::tensor_t", "matx::detail::tensor_impl_t") &&
                                is_named<typename T::data_type>("matx::detail::DenseTensorData")>> {
  static constexpr bool nests_in_kernels = true;
  DEBUG_PRINT_FN static auto view(const T& tensor) {
    constexpr int rank = T::Rank();
    dims<rank> shape;
    dims<rank> stride;
    if constexpr (rank != 0) {
      for (int i = 0; i < rank; ++i) {
        shape[i] = tensor.Size(i);
        stride[i] = tensor.Stride(i);
      }
    }
    return strided(tensor.Data(), shape, stride);
  }
};

} // namespace debug_print

#endif

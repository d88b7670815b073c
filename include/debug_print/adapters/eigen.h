// Eigen's matrices, arrays and tensors, and the maps and blocks that point into them.
#ifndef DEBUG_PRINT_ADAPTERS_EIGEN_H
#define DEBUG_PRINT_ADAPTERS_EIGEN_H

#include "../tensor_traits.h"

namespace debug_print {

template <class T>
struct tensor_traits<
    T, only_if<is_named<T>("Eigen::Matrix", "Eigen::Array", "Eigen::Map", "Eigen::Ref",
                           "Eigen::Block", "Eigen::VectorBlock", "Eigen::Transpose") &&
               sizeof(detail::declval<const T&>().rowStride()) != 0>> {
  static constexpr bool nests_in_kernels = true;
  DEBUG_PRINT_ANY_SIDE
  DEBUG_PRINT_FN static auto view(const T& matrix) {
    if constexpr (T::IsVectorAtCompileTime != 0)
      return strided(matrix.data(), dims<1>(matrix.size()), dims<1>(matrix.innerStride()));
    else
      return strided(matrix.data(), dims<2>(matrix.rows(), matrix.cols()),
                     dims<2>(matrix.rowStride(), matrix.colStride()));
  }
};

template <class T>
struct tensor_traits<
    T, only_if<is_named<T>("Eigen::Tensor", "Eigen::TensorMap", "Eigen::TensorFixedSize")>> {
  DEBUG_PRINT_ANY_SIDE
  DEBUG_PRINT_FN static auto view(const T& tensor) {
    constexpr int rank = T::NumIndices;
    constexpr bool is_row_major = static_cast<int>(T::Layout) == 1;
    dims<rank> shape;
    dims<rank> stride;
    index_t step = 1;
    for (int i = 0; i < rank; ++i) {
      const int axis = is_row_major ? rank - 1 - i : i;
      shape[axis] = tensor.dimension(axis);
      stride[axis] = step;
      step *= shape[axis];
    }
    return strided(tensor.data(), shape, stride);
  }
};

} // namespace debug_print

#endif

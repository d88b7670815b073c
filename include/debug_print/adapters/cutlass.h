// CUTLASS's arrays, tensor references, coordinates and shapes.
#ifndef DEBUG_PRINT_ADAPTERS_CUTLASS_H
#define DEBUG_PRINT_ADAPTERS_CUTLASS_H

#include "../detail/view/composite.h"
#include "../tensor_traits.h"

namespace debug_print {
namespace detail {

// CUTLASS stores these several to a byte. To it, bool is a 1-bit type.
template <class T>
inline constexpr bool is_subbyte = is_same<bare<T>, bool> || !is_same<run_of<T>, T>;

template <template <class, int, bool> class Array, class T, int N, bool RegisterSized>
struct fixed_array<Array<T, N, RegisterSized>,
                   enable_if<is_named<Array<T, N, RegisterSized>>("cutlass::Array") &&
                             !is_subbyte<T> && sizeof(Array<T, N, RegisterSized>) == N * sizeof(T)>>
    : fixed_array_of<T, N> {};

template <class Array> struct subscript_reader {
  const Array* array;
  DEBUG_PRINT_FN typename Array::value_type operator()(const dims<1>& index) const {
    return (*array)[static_cast<int>(index[0])];
  }
};

template <class Ref> using coordinate_of = typename Ref::TensorCoord;

template <class Ref> DEBUG_PRINT_FN auto to_coordinate(const dims<Ref::kRank>& index) {
  coordinate_of<Ref> coordinate;
  for (int axis = 0; axis < Ref::kRank; ++axis)
    coordinate[axis] = static_cast<typename Ref::Index>(index[axis]);
  return coordinate;
}

template <class Ref> struct reference_reader {
  const Ref* reference;
  DEBUG_PRINT_FN bare<typename Ref::Element> operator()(const dims<Ref::kRank>& index) const {
    return reference->at(to_coordinate<Ref>(index));
  }
};

template <class Ref>
DEBUG_PRINT_FN auto view_reference(const Ref& reference, const dims<Ref::kRank>& shape) {
  using element = typename Ref::Element;
  constexpr bool is_affine = is_named<typename Ref::Layout>(
      "cutlass::layout::RowMajor", "cutlass::layout::ColumnMajor", "cutlass::layout::PitchLinear",
      "cutlass::layout::PackedVectorLayout", "cutlass::layout::TensorNHWC",
      "cutlass::layout::TensorNCHW", "cutlass::layout::TensorNDHWC",
      "cutlass::layout::AffineRankN");
  if constexpr (is_affine && !is_same<bare<element>, bool> &&
                !is_same<bare<run_of<element>>, unknown_packing>) {
    dims<Ref::kRank> stride;
    for (int axis = 0; axis < Ref::kRank; ++axis) {
      dims<Ref::kRank> unit;
      unit[axis] = 1;
      stride[axis] = reference.offset(to_coordinate<Ref>(unit));
    }
    return strided<run_of<element>>(reference.data(), shape, stride);
  } else {
    return indexed<element>(shape, reference_reader<Ref>{&reference}).at(reference.data());
  }
}

template <int Axis> struct get_coordinate {
  template <class Coord> DEBUG_PRINT_FN auto operator()(const Coord& coord) const {
    return coord[Axis];
  }
};

template <class T>
struct composite_traits<
    T, enable_if<is_named<T>("cutlass::Coord", "cutlass::MatrixCoord", "cutlass::gemm::GemmCoord",
                             "cutlass::gemm::BatchedGemmCoord", "cutlass::PitchLinearCoord",
                             "cutlass::Tensor4DCoord", "cutlass::Tensor5DCoord")>> : describable {
  template <class Out, int... Axes>
  DEBUG_PRINT_FN static constexpr void list(Out& out, indices<Axes...> /*axes*/) {
    ((out.text(Axes == 0 ? "(" : ", "), out.part(get_coordinate<Axes>{})), ...);
  }
  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) {
    list(out, indices_to<T::kRank>{});
    out.text(")");
  }
};

template <class T>
struct composite_traits<T, enable_if<is_named<T>("cutlass::gemm::GemmShape")>> : describable {
  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) {
    out.text("{kM=");
    out.number(T::kM);
    out.text(", kN=");
    out.number(T::kN);
    out.text(", kK=");
    out.number(T::kK);
    out.text("}");
  }
};

template <class T>
inline constexpr bool
    is_mbarrier<T, enable_if<is_named<T>("cutlass::arch::ClusterBarrier",
                                         "cutlass::arch::ClusterTransactionBarrier")>> = true;

template <class T>
struct composite_traits<T, enable_if<is_named<T>("cutlass::PipelineState")>> : describable {
  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) {
    out.text("{index=");
    out.part([](const auto& state) { return state.index_; });
    out.text(", phase=");
    out.part([](const auto& state) { return state.phase_; });
    out.text(", count=");
    out.part([](const auto& state) { return state.count_; });
    out.text("}");
  }
};

} // namespace detail

template <class T>
struct tensor_traits<T, only_if<is_named<T>("cutlass::Array", "cutlass::AlignedArray",
                                            "cute::array_aligned", "cute::array_subbyte") &&
                                !detail::is_fixed_array<T>>> {
  static constexpr bool nests_in_kernels = true;
  static constexpr storage kept = storage::embedded;
  DEBUG_PRINT_FN static auto view(const T& array) {
    return indexed<typename T::value_type>(dims<1>(array.size()),
                                           detail::subscript_reader<T>{&array})
        .at(&array)
        .with_stride(dims<1>(1));
  }
};

template <class T> struct tensor_traits<T, only_if<is_named<T>("cutlass::TensorView")>> {
  static constexpr bool nests_in_kernels = true;
  DEBUG_PRINT_FN static auto view(const T& tensor) {
    dims<T::kRank> shape;
    for (int axis = 0; axis < T::kRank; ++axis)
      shape[axis] = tensor.extent(axis);
    return detail::view_reference(tensor, shape);
  }
};

// A TensorRef has no extents, so like a pointer it needs debug_print::shape.
template <class T> struct tensor_traits<T, only_if<is_named<T>("cutlass::TensorRef")>> {
  static constexpr int shape_rank = T::kRank;
  DEBUG_PRINT_FN static auto view(const T& reference, const dims<shape_rank>& shape) {
    return detail::view_reference(reference, shape);
  }
  DEBUG_PRINT_FN static auto view(const T& reference) {
    return detail::view_address(reference.data());
  }
};

} // namespace debug_print

#endif

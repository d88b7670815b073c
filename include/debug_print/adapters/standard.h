// vector, span, mdspan and tuple of the standard library and of libcu++.
#ifndef DEBUG_PRINT_ADAPTERS_STANDARD_H
#define DEBUG_PRINT_ADAPTERS_STANDARD_H

#include "../detail/view/tuple.h"
#include "../tensor_traits.h"

namespace debug_print {
namespace detail {

template <class T> using data_member = decltype(declval<const T&>().data());

template <class Span, int... Axes> struct mdspan_reader {
  const Span* span;
  DEBUG_PRINT_ANY_SIDE
  DEBUG_PRINT_FN typename Span::value_type
  operator()([[maybe_unused]] const dims<sizeof...(Axes)>& index) const {
    const auto offset = span->mapping()(static_cast<typename Span::index_type>(index[Axes])...);
    return span->accessor().access(span->data_handle(), static_cast<__SIZE_TYPE__>(offset));
  }
};

DEBUG_PRINT_ANY_SIDE
template <class Span, int... Axes>
DEBUG_PRINT_FN auto view_mdspan(const Span& span, indices<Axes...> /*axes*/) {
  const dims<sizeof...(Axes)> shape{span.extent(Axes)...};
  constexpr bool plain =
      is_named<typename Span::accessor_type>("cuda::std::default_accessor", "std::default_accessor",
                                             "std::experimental::default_accessor");
  if constexpr (plain && Span::is_always_strided()) {
    // A strided mapping need not start at offset zero.
    const bool empty = ((span.extent(Axes) == 0) || ...);
    const auto first = empty ? 0 : span.mapping()(typename Span::index_type(0 * Axes)...);
    return strided(span.data_handle() + first, shape, dims<sizeof...(Axes)>{span.stride(Axes)...});
  } else {
    auto view = indexed<typename Span::value_type>(shape, mdspan_reader<Span, Axes...>{&span});
    if constexpr (Span::is_always_strided())
      view = view.with_stride(dims<sizeof...(Axes)>{span.stride(Axes)...});
    if constexpr (is_pointer<typename Span::data_handle_type>)
      view = view.at(span.data_handle());
    return view;
  }
}

template <class T>
struct composite_traits<T, enable_if<is_named<T>("std::tuple", "cuda::std::tuple")>>
    : tuple_description<T> {};

// threadIdx and its kin are objects of special types in Clang.
template <class T>
struct composite_traits<
    T, enable_if<is_named<T>("dim3", "__cuda_builtin_threadIdx_t", "__cuda_builtin_blockIdx_t",
                             "__cuda_builtin_blockDim_t", "__cuda_builtin_gridDim_t")>>
    : describable {
  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) {
    out.open_struct();
    out.field("x", [](const auto& index) -> unsigned { return index.x; });
    out.field("y", [](const auto& index) -> unsigned { return index.y; });
    out.field("z", [](const auto& index) -> unsigned { return index.z; });
    out.text("}");
  }
};

// Of libcu++'s barriers, only a block's with no completion function is an mbarrier.
template <class T>
inline constexpr bool
    is_mbarrier<T, enable_if<is_named<T>("cuda::barrier") &&
                             sizeof(typename T::__block_scope_barrier_base) != 0>> = true;

} // namespace detail

template <class T>
struct tensor_traits<T, only_if<is_named<T>("std::vector", "std::span", "cuda::std::span")>> {
  static constexpr bool nests_in_kernels = true;
  DEBUG_PRINT_ANY_SIDE
  DEBUG_PRINT_FN static auto view(const T& items) {
    const dims<1> shape(items.size());
    if constexpr (detail::supports<T, detail::data_member>)
      return strided(items.data(), shape);
    else
      return indexed<bool>(shape, bit_reader{&items});
  }

private:
  struct bit_reader { // for vector<bool>
    const T* bits;
    DEBUG_PRINT_ANY_SIDE
    DEBUG_PRINT_FN bool operator()(const dims<1>& index) const {
      return (*bits)[static_cast<typename T::size_type>(index[0])];
    }
  };
};

template <class T>
struct tensor_traits<
    T, only_if<is_named<T>("cuda::std::mdspan", "std::mdspan", "std::experimental::mdspan")>> {
  static constexpr bool nests_in_kernels = true;
  DEBUG_PRINT_FN static auto view(const T& span) {
    return detail::view_mdspan(span, detail::indices_to<T::extents_type::rank()>{});
  }
};

} // namespace debug_print

#endif

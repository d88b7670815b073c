// Maps C++ types to element types. A type is a leaf (one dtype), or a nest of leaves (an array or
// a vector type, which adds axes), or neither.
#ifndef DEBUG_PRINT_DETAIL_VIEW_ELEMENT_H
#define DEBUG_PRINT_DETAIL_VIEW_ELEMENT_H

#include "../abi/dtype.h"
#include "../abi/type_name.h"

namespace debug_print {

// As an element type: storage that holds values of `Type` back to back, `Bits` apart.
template <dtype Type, int Bits = detail::facts_of(Type).packed_bits(), int Alignment = 1>
struct packed {};

namespace detail {

template <class T, class = void> struct element_traits {};

template <dtype Type, int Bits, int Alignment> struct leaf {
  using leaf_type = leaf;
  static constexpr dtype type = Type;
  static constexpr int leaf_bits = Bits;
  static constexpr int alignment = Alignment * 8 < Bits ? Alignment : (Bits + 7) / 8;
  static constexpr bool is_character = false;
  static constexpr int rank = 0;
  static constexpr i64 leaves = 1;
  DEBUG_PRINT_FN static constexpr i64 extent(int /*axis*/) { return 0; }
};

template <class T, dtype Type> using leaf_for = leaf<Type, sizeof(T) * 8, alignof(T)>;

template <class T> using leaf_of = typename element_traits<bare<T>>::leaf_type;
template <class T> inline constexpr bool is_element = supports<T, leaf_of>;

template <class T> DEBUG_PRINT_FN constexpr dtype element_dtype() {
  if constexpr (is_element<T>)
    return leaf_of<T>::type;
  else
    return dtype::composite;
}

template <class Inner, i64 Extent, bool = is_element<Inner>> struct nest {};
template <class Inner, i64 Extent> struct nest<Inner, Extent, true> : element_traits<bare<Inner>> {
  using inner = element_traits<bare<Inner>>;
  static constexpr int rank = inner::rank + 1;
  static constexpr i64 leaves = inner::leaves * Extent;
  DEBUG_PRINT_FN static constexpr i64 extent(int axis) {
    return axis == 0 ? Extent : inner::extent(axis - 1);
  }
};

template <dtype Type, int Bits, int Alignment>
struct element_traits<packed<Type, Bits, Alignment>> : leaf<Type, Bits, Alignment> {};

// What lies back to back behind a pointer to T. A library may pack its narrow types there.
template <class T, class = void> struct pointed_run : identity<T> {};
template <class T>
using run_of = conditional<is_same<typename pointed_run<bare<T>>::type, bare<T>>, T,
                           conditional<is_const<T>, const typename pointed_run<bare<T>>::type,
                                       typename pointed_run<bare<T>>::type>>;

// A run of elements that are packed in a way that no dtype describes. It is not read.
struct unknown_packing {};
template <> struct element_traits<unknown_packing> : leaf<dtype::u8, 8, 1> {};

template <class T, class... Candidates>
inline constexpr bool is_one_of = (is_same<T, Candidates> || ...);

template <class T>
inline constexpr bool is_integer =
    is_one_of<T, char, signed char, unsigned char, short, unsigned short, int, unsigned, long,
              unsigned long, long long, unsigned long long, wchar_t, char16_t, char32_t
#ifdef __cpp_char8_t
              ,
              char8_t
#endif
              >;

template <class T> DEBUG_PRINT_FN constexpr dtype integer_dtype() {
  constexpr dtype narrowest = static_cast<T>(-1) < T{1} ? dtype::i8 : dtype::u8;
  return static_cast<dtype>(static_cast<int>(narrowest) +
                            (sizeof(T) == 8 ? 3 : static_cast<int>(sizeof(T)) / 2));
}

template <class T>
struct element_traits<T, enable_if<is_integer<T>>> : leaf_for<T, integer_dtype<T>()> {
  static constexpr bool is_character = sizeof(T) == 1 && !is_one_of<T, signed char, unsigned char>;
};
template <class T>
struct element_traits<T, enable_if<__is_enum(T)>> : leaf_of<__underlying_type(T)> {};
template <> struct element_traits<bool> : leaf_for<bool, dtype::boolean> {};
template <> struct element_traits<float> : leaf_for<float, dtype::f32> {};
template <> struct element_traits<double> : leaf_for<double, dtype::f64> {};
template <class T> struct element_traits<T*> : leaf_for<T*, dtype::ptr> {};
template <class T> struct element_traits<T* __restrict__> : leaf_for<T*, dtype::ptr> {};
template <> struct element_traits<decltype(nullptr)> : leaf_for<void*, dtype::ptr> {};
#if defined(__FLT16_MAX__) && !defined(__NVCC__)
template <> struct element_traits<_Float16> : leaf_for<_Float16, dtype::f16> {};
#endif

// An array that may hold anything: of elements it is a nest, of structs a tensor of them.
template <class T, class = void> struct fixed_array {};
template <class T, i64 Extent> struct fixed_array_of {
  using element = T;
  static constexpr i64 extent = Extent;
};
template <class T, __SIZE_TYPE__ N> struct fixed_array<T[N]> : fixed_array_of<T, N> {};
template <template <class, __SIZE_TYPE__> class Array, class T, __SIZE_TYPE__ N>
struct fixed_array<
    Array<T, N>, enable_if<is_named<Array<T, N>>("std::array", "cuda::std::array", "cute::array")>>
    : fixed_array_of<T, N> {};

template <class T> using array_element = typename fixed_array<bare<T>>::element;
template <class T> inline constexpr bool is_fixed_array = supports<T, array_element>;

template <class T>
struct element_traits<T, void_t<typename fixed_array<T>::element>>
    : nest<typename fixed_array<T>::element, fixed_array<T>::extent> {};

} // namespace detail
} // namespace debug_print

#endif

// Reduces an annotated object and its options to a tensor_view, or to the reason why it has none.
#ifndef DEBUG_PRINT_DETAIL_VIEW_VIEW_OF_H
#define DEBUG_PRINT_DETAIL_VIEW_VIEW_OF_H

#include "attributes.h"
#include "composite.h"

namespace debug_print::detail {

// A type whose rank and dtype are known only at run time, and which only host code can dump,
// specializes this with `static void dump(const T&, host_request&)`.
template <class T, class = void> struct dynamic_tensor : none {};
template <class T> inline constexpr bool is_dynamic = !__is_base_of(none, dynamic_tensor<bare<T>>);

// The innermost element of nested arrays, and how many of them a T holds.
template <class T, bool = is_fixed_array<T>> struct flattened : identity<T> {
  static constexpr i64 count = 1;
  static constexpr int rank = 0;
  DEBUG_PRINT_FN static constexpr void extents(index_t* /*to*/) {}
};
template <class T> struct flattened<T, true> : flattened<array_element<T>> {
  using inner = flattened<array_element<T>>;
  static constexpr i64 count = fixed_array<bare<T>>::extent * inner::count;
  static constexpr int rank = inner::rank + 1;
  DEBUG_PRINT_FN static constexpr void extents(index_t* to) {
    *to = fixed_array<bare<T>>::extent;
    inner::extents(to + 1);
  }
};

template <class T> inline constexpr bool is_item = is_element<T> || is_composite<T>;

// The bits between neighbouring elements of a strided view.
template <class T> DEBUG_PRINT_FN constexpr i64 bits_of() {
  if constexpr (is_class<T> && __is_empty(T) && is_element<T>)
    return element_traits<bare<T>>::leaves * element_traits<bare<T>>::leaf_bits;
  else
    return sizeof(T) * 8;
}

DEBUG_PRINT_ANY_SIDE
template <class T> DEBUG_PRINT_FN auto natural_view(const T& object) {
  if constexpr (has_traits<T>) {
    return tensor_traits<bare<T>>::view(const_cast<const bare<T>&>(object));
  } else {
    dims<flattened<T>::rank> shape;
    flattened<T>::extents(shape.values);
    return strided<typename flattened<T>::type>(untyped(__builtin_addressof(object)), shape);
  }
}

template <class T> using natural_view_type = decltype(natural_view(declval<const T&>()));

template <class Options, class Stored>
struct reinterpreted
    : identity<packed<Options::type, facts_of(Options::type).packed_bits(),
                      alignof(conditional<is_same<bare<Stored>, void>, char, Stored>)>> {};
template <class Options, class Stored>
using element_under = typename conditional<has_option<Options, dtype_tag>,
                                           reinterpreted<Options, Stored>, identity<Stored>>::type;

template <class Element, class Options>
DEBUG_PRINT_FN auto shaped_view(const volatile void* base, const Options& options) {
  if constexpr (has_option<Options, stride_tag>)
    return strided<Element>(base, options.shape, options.stride);
  else
    return strided<Element>(base, options.shape);
}

// Marks a view that reaches outside the `bits` that follow its address.
template <class View> DEBUG_PRINT_FN View within(View view, i64 bits) {
  double last = 0;
  bool outside = false;
  for (int axis = 0; axis < View::rank; ++axis) {
    if (view.shape[axis] <= 0)
      return view;
    outside = outside || (view.stride[axis] < 0 && view.shape[axis] > 1);
    last += static_cast<double>(view.shape[axis] - 1) * static_cast<double>(view.stride[axis]);
  }
  if (outside || (last + 1) * bits_of<typename View::element_type>() > static_cast<double>(bits))
    view.status = view_status::beyond_array;
  return view;
}

// The same storage as narrower or wider elements, along the last axis.
template <class Element, class View> DEBUG_PRINT_FN auto recast(const View& view) {
  constexpr i64 from = bits_of<typename View::element_type>();
  constexpr i64 to = bits_of<Element>();
  if constexpr (from == to) {
    return strided<Element>(view.address, view.shape, view.stride);
  } else if constexpr (View::rank == 0) {
    return within(strided<Element>(view.address, dims<1>(divide_up(from, to))), from);
  } else {
    constexpr int last = View::rank - 1;
    auto result = strided<Element>(view.address, view.shape, view.stride);
    bool exact = view.stride[last] == 1 && view.shape[last] * from % to == 0;
    result.shape[last] = view.shape[last] * from / to;
    for (int axis = 0; axis < last; ++axis) {
      exact = exact && view.stride[axis] * from % to == 0;
      result.stride[axis] = view.stride[axis] * from / to;
    }
    result.status = exact ? view.status : view_status::not_dense;
    return result;
  }
}

template <class T, class Options>
DEBUG_PRINT_FN auto view_of(const T& object, const Options& options) {
  if constexpr (has_option<Options, shape_tag> && is_pointer<T>) {
    return shaped_view<element_under<Options, run_of<pointee_of<T>>>>(object, options);
  } else if constexpr (wraps_pointer<T>) {
    if constexpr (has_option<Options, shape_tag>)
      return view_of(tensor_traits<bare<T>>::pointer(object), options);
    else
      return natural_view(object);
  } else if constexpr (is_pointer<T> && !is_element<T>) {
    // An array of unknown bound: there is no pointer object to view.
    return view_address(object);
  } else if constexpr (has_option<Options, shape_tag> && takes_shape<T>) {
    return tensor_traits<bare<T>>::view(object, options.shape);
  } else if constexpr (has_option<Options, shape_tag>) {
    const auto whole = natural_view(object);
    using stored = typename decltype(whole)::element_type;
    i64 count = 1;
    bool dense = true;
    for (int axis = whole.rank - 1; axis >= 0; --axis) {
      dense = dense && (whole.shape[axis] == 1 || whole.stride[axis] == count);
      count *= whole.shape[axis];
    }
    auto view = within(shaped_view<element_under<Options, stored>>(whole.address, options),
                       count * bits_of<stored>());
    view.status = dense ? view.status : view_status::not_dense;
    return view;
  } else if constexpr (has_option<Options, dtype_tag> && !is_pointer<T>) {
    const auto whole = natural_view(object);
    return recast<element_under<Options, typename decltype(whole)::element_type>>(whole);
  } else {
    return natural_view(object);
  }
}

enum class misuse : u8 { no, type, needs_memory, stride_count, rank, own_rank };

template <class T, class Options> DEBUG_PRINT_FN constexpr misuse find_misuse() {
  constexpr bool shaped = has_option<Options, shape_tag>;
  constexpr bool recasts = has_option<Options, dtype_tag>;
  if constexpr (has_option<Options, stride_tag>) {
    if constexpr (Options::strides != Options::rank)
      return misuse::stride_count;
  }
  if constexpr (shaped) {
    if constexpr (Options::rank > max_rank)
      return misuse::rank;
  }
  if constexpr (is_dynamic<T>) {
    return shaped || recasts ? misuse::needs_memory : misuse::no;
  } else if constexpr (wraps_pointer<T>) {
    return find_misuse<wrapped_pointer<T>, Options>();
  } else if constexpr (shaped && takes_shape<T>) {
    constexpr bool fits = Options::rank == tensor_traits<bare<T>>::shape_rank;
    return fits && !recasts && !has_option<Options, stride_tag> ? misuse::no : misuse::own_rank;
  } else if constexpr (is_pointer<T>) {
    if constexpr (shaped && !recasts)
      return is_item<run_of<pointee_of<T>>> ? misuse::no : misuse::type;
    else
      return misuse::no;
  } else if constexpr (!has_traits<T> && !is_class<typename flattened<T>::type> &&
                       !is_element<typename flattened<T>::type>) {
    return misuse::type;
  } else {
    using view = natural_view_type<T>;
    using element = typename view::element_type;
    if constexpr (!recasts && !is_item<element>)
      return misuse::type;
    else if constexpr (((shaped || recasts) && !is_same<typename view::read_type, by_stride>) ||
                       (shaped && !recasts && view::rank == 0))
      return misuse::needs_memory;
    else
      return !shaped && view::rank > max_rank ? misuse::rank : misuse::no;
  }
}

template <class T, class Options>
inline constexpr misuse misuse_of =
    has_option<Options, lenient> ? misuse::no : find_misuse<T, Options>();

template <class T, class Options>
inline constexpr bool is_printable = find_misuse<T, Options>() == misuse::no;

template <class T, class Options>
inline constexpr bool lacks_shape =
#ifdef __CUDA_ARCH__
    has_option<Options, warn_in_device_pass> &&
#endif
    (is_pointer<T> || wraps_pointer<T> || takes_shape<T>) && !has_option<Options, shape_tag> &&
    !has_option<Options, lenient>;

} // namespace debug_print::detail

#define DEBUG_PRINT_MISUSES(X, T, Options)                                                         \
  X(T, Options, type,                                                                              \
    "debug_print cannot print this type; specialize debug_print::tensor_traits for it, or give "   \
    "raw storage a debug_print::dtype")                                                            \
  X(T, Options, needs_memory,                                                                      \
    "debug_print::shape and debug_print::dtype view a pointer or an array; remove them here")      \
  X(T, Options, stride_count,                                                                      \
    "debug_print::stride needs one stride for each extent of debug_print::shape")                  \
  X(T, Options, own_rank,                                                                          \
    "this type takes debug_print::shape alone, with an extent for each axis")                      \
  X(T, Options, rank, "debug_print prints at most 12 axes; merge some with debug_print::shape")
#define DEBUG_PRINT_NO_SHAPE                                                                       \
  "debug_print prints only the address of a pointer; add debug_print::shape(...) to see its "      \
  "values"

// Clang reports at the annotation, in one line. Other compilers assert, and name it in a note.
#if defined(__clang__) && !defined(__NVCC__)
#define DEBUG_PRINT_DIAGNOSE(T, Options, kind, message)                                            \
  __attribute__((diagnose_if(misuse_of<T, Options> == misuse::kind, message, "error")))
#define DEBUG_PRINT_CHECKED(T, Options)                                                            \
  DEBUG_PRINT_MISUSES(DEBUG_PRINT_DIAGNOSE, T, Options)                                            \
  __attribute__((diagnose_if(lacks_shape<T, Options>, DEBUG_PRINT_NO_SHAPE, "warning")))
#define DEBUG_PRINT_CHECK(T, Options) static_assert(true)
#else
#define DEBUG_PRINT_ASSERT(T, Options, kind, message)                                              \
  static_assert(misuse_of<T, Options> != misuse::kind, message);
#define DEBUG_PRINT_CHECKED(T, Options)
#define DEBUG_PRINT_CHECK(T, Options)                                                              \
  DEBUG_PRINT_MISUSES(DEBUG_PRINT_ASSERT, T, Options) static_assert(true)
#endif

#endif

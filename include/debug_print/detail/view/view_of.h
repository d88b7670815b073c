// Reduces an annotated object and its options to a tensor_view.
#ifndef DEBUG_PRINT_DETAIL_VIEW_VIEW_OF_H
#define DEBUG_PRINT_DETAIL_VIEW_VIEW_OF_H

#include "blocked.h"
#include "placed.h"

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

// Whether T prints through its traits inside an array or a struct. Device code cannot find out
// whether it may call them, so there they must say so.
template <class T> using traits_nest = enable_if<tensor_traits<T>::nests_in_kernels>;
#ifdef __CUDA_ARCH__
template <class T> inline constexpr bool nests = supports<T, traits_nest>;
#else
template <class T> inline constexpr bool nests = true;
#endif

// Whether T is an array of tensors. Those that can describe themselves in a line stay items.
template <class T> DEBUG_PRINT_FN constexpr bool compute_is_stack() {
  if constexpr (!is_fixed_array<T> || is_element<T>) {
    return false;
  } else {
    using part = bare<typename flattened<T>::type>;
    return has_traits<part> && nests<part> && !supports<part, own_description>;
  }
}
template <class T> inline constexpr bool is_stack = compute_is_stack<bare<T>>();

template <class T> inline constexpr bool is_item = is_element<T> || is_composite<T>;

// The bits between neighbouring elements of a strided view.
template <class T> DEBUG_PRINT_FN constexpr i64 bits_of() {
  if constexpr (is_class<T> && __is_empty(T) && is_element<T>)
    return element_traits<bare<T>>::leaves * element_traits<bare<T>>::leaf_bits;
  else
    return sizeof(T) * 8;
}

template <class T> DEBUG_PRINT_FN auto flat_view(const T& object) {
  dims<flattened<T>::rank> shape;
  flattened<T>::extents(shape.values);
  return strided<typename flattened<T>::type>(untyped(__builtin_addressof(object)), shape);
}

DEBUG_PRINT_ANY_SIDE
template <class T> DEBUG_PRINT_FN auto natural_view(const T& object) {
  if constexpr (has_traits<T>)
    return tensor_traits<bare<T>>::view(const_cast<const bare<T>&>(object));
  else
    return flat_view(object);
}

// What debug_print::shape and debug_print::dtype apply to.
template <class T> DEBUG_PRINT_FN auto memory_view(const T& object) {
  if constexpr (is_stack<T>)
    return flat_view(object);
  else
    return natural_view(object);
}

template <class T> using natural_view_type = decltype(natural_view(declval<const T&>()));

template <class Options, class Stored, bool = has_option<Options, composite_tag>>
struct reinterpreted
    : identity<packed<Options::type, facts_of(Options::type).packed_bits(),
                      alignof(conditional<is_same<bare<Stored>, void>, char, Stored>)>> {};
template <class Options, class Stored>
struct reinterpreted<Options, Stored, true> : identity<typename Options::composite_type> {};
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

template <class View> DEBUG_PRINT_FN bool is_row_major(const View& view) {
  i64 count = 1;
  bool dense = true;
  for (int axis = View::rank - 1; axis >= 0; --axis) {
    dense = dense && (view.shape[axis] == 1 || view.stride[axis] == count);
    count *= view.shape[axis];
  }
  return dense;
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
DEBUG_PRINT_FN auto stored_view(const T& object, const Options& options) {
  if constexpr (has_option<Options, shape_tag> && is_pointer<T>) {
    return shaped_view<element_under<Options, run_of<pointee_of<T>>>>(object, options);
  } else if constexpr (wraps_pointer<T>) {
    if constexpr (has_option<Options, shape_tag>)
      return stored_view(tensor_traits<bare<T>>::pointer(object), options);
    else
      return natural_view(object);
  } else if constexpr (is_pointer<T> && !is_element<T>) {
    // An array of unknown bound: there is no pointer object to view.
    return view_address(object);
  } else if constexpr (has_option<Options, shape_tag> && takes_shape<T>) {
    return tensor_traits<bare<T>>::view(object, options.shape);
  } else if constexpr (has_option<Options, shape_tag>) {
    const auto whole = memory_view(object);
    using stored = typename decltype(whole)::element_type;
    auto view = within(shaped_view<element_under<Options, stored>>(whole.address, options),
                       static_cast<i64>(count_of(whole.shape)) * bits_of<stored>());
    view.status = is_row_major(whole) ? view.status : view_status::not_dense;
    return view;
  } else if constexpr (has_option<Options, dtype_tag> && !is_pointer<T>) {
    const auto whole = memory_view(object);
    return recast<element_under<Options, typename decltype(whole)::element_type>>(whole);
  } else {
    return natural_view(object);
  }
}

template <class T, class Options>
using stored_view_type = decltype(stored_view(declval<const T&>(), declval<const Options&>()));

template <class Options> DEBUG_PRINT_FN constexpr i64 swizzle_of() {
  if constexpr (has_option<Options, swizzle_tag>)
    return Options::swizzle_bytes;
  else
    return 0;
}

template <class Options>
inline constexpr bool is_placed =
    has_option<Options, swizzle_tag> || has_option<Options, layout_tag>;

// Whether nothing but the swizzle says where a tile's rows are.
template <class T, class Options>
inline constexpr bool lies_in_panels =
    stored_view_type<T, Options>::rank >= 2 && !has_option<Options, stride_tag> &&
    (has_option<Options, shape_tag> || is_fixed_array<T>);

template <class T, class Options>
DEBUG_PRINT_FN auto placed_view(const T& object, const Options& options) {
  auto stored = stored_view(object, options);
  constexpr i64 bits = bits_of<typename decltype(stored)::element_type>();
  if constexpr (has_option<Options, layout_tag>) {
    // The function says where the elements are, so the shape alone reaches nowhere.
    if (stored.status == view_status::beyond_array)
      stored.status = view_status::ok;
    return laid_out_view<swizzle_of<Options>(), bits>(stored, options.get_layout);
  } else {
    return swizzled_view<swizzle_of<Options>(), bits, lies_in_panels<T, Options>>(stored);
  }
}

// A shape and its strides count values. With none, the last axis grows to fit.
template <class T, class Options>
DEBUG_PRINT_FN auto view_in_blocks(const T& object, const Options& given) {
  constexpr block_facts block = facts_of_block(Options::format);
  if constexpr (has_option<Options, shape_tag>) {
    const auto values = shaped_view<u8>(nullptr, given);
    shape_option<Options::rank> extents{{}, values.shape};
    stride_option<Options::rank> steps{{}, values.stride};
    const bool exact = rescale_rows(extents.shape, steps.stride, block.values, block.bytes);
    const auto bytes = stored_view(object, options(extents, steps, read_as<dtype::u8>{}));
    return block_view<Options::format>(bytes.address, values.shape, values.stride,
                                       exact ? bytes.status : view_status::unfit_for_blocks);
  } else {
    auto bytes = stored_view(object, given);
    const bool exact = rescale_rows(bytes.shape, bytes.stride, block.bytes, block.values);
    return block_view<Options::format>(bytes.address, bytes.shape, bytes.stride,
                                       exact ? bytes.status : view_status::unfit_for_blocks);
  }
}

template <class T, class Options>
DEBUG_PRINT_FN auto view_of(const T& object, const Options& options) {
  if constexpr (has_option<Options, blocks_tag> &&
                (has_option<Options, shape_tag> || !(is_pointer<T> || wraps_pointer<T>))) {
    return view_in_blocks(object, options);
  } else if constexpr (!is_placed<Options>) {
    return stored_view(object, options);
  } else if constexpr (is_pointer<T> || wraps_pointer<T> ||
                       (!has_option<Options, shape_tag> && !is_fixed_array<T>)) {
    return placed_view(object, options);
  } else {
    const auto whole = memory_view(object);
    const auto bits =
        static_cast<i64>(count_of(whole.shape)) * bits_of<typename decltype(whole)::element_type>();
    // A swizzle alone moves nothing out of an aligned run of its width.
    if constexpr (!has_option<Options, layout_tag>) {
      if ((reinterpret_cast<u64>(whole.address) | static_cast<u64>(bits / 8)) %
              swizzle_of<Options>() ==
          0)
        return placed_view(object, options);
    }
    return placed_within(placed_view(object, options), bits);
  }
}

} // namespace debug_print::detail

#endif

// Why an annotated object and its options have no view, as an error at the annotation.
#ifndef DEBUG_PRINT_DETAIL_VIEW_MISUSE_H
#define DEBUG_PRINT_DETAIL_VIEW_MISUSE_H

#include "derived.h"
#include "fragments.h"

namespace debug_print::detail {

enum class misuse : u8 {
  no,
  type,
  needs_memory,
  stride_count,
  rank,
  own_rank,
  layout_function,
  swizzle_mode,
  swizzle_storage,
  swizzle_rows,
  fragment_storage,
  fragment_dtype,
  fragment_size,
  barrier_size,
  block_rows,
  mask_function,
  scaled_type,
  scale_type,
  scale_shape,
};

template <class T, class Options> DEBUG_PRINT_FN constexpr misuse find_storage_misuse() {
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
    return find_storage_misuse<wrapped_pointer<T>, Options>();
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
    using view = conditional<shaped || recasts, decltype(memory_view(declval<const T&>())),
                             natural_view_type<T>>;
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

template <class T, class Options> DEBUG_PRINT_FN constexpr misuse find_swizzle_misuse() {
  using view = stored_view_type<T, Options>;
  constexpr i64 bytes = Options::swizzle_bytes;
  constexpr i64 bits = bits_of<typename view::element_type>();
  if constexpr (bytes != 32 && bytes != 64 && bytes != 128) {
    return misuse::swizzle_mode;
  } else if constexpr (view::rank == 0 || !is_same<typename view::read_type, by_stride> ||
                       128 % bits != 0) {
    return misuse::swizzle_storage;
  } else if constexpr (is_fixed_array<T> && !has_option<Options, shape_tag> && view::rank >= 2) {
    dims<view::rank> shape;
    flattened<T>::extents(shape.values);
    const i64 row_bits = shape[view::rank - 1] * bits_of<typename flattened<T>::type>();
    return fits_swizzle(shape[view::rank - 2], row_bits, bytes) ? misuse::no : misuse::swizzle_rows;
  } else {
    return misuse::no;
  }
}

template <class Options> DEBUG_PRINT_FN constexpr bool has_usable_layout() {
  if constexpr (has_option<Options, shape_tag> && !has_option<Options, stride_tag>)
    return gives_offsets<decltype(Options::get_layout), indices_to<Options::rank>>;
  else
    return false;
}

// NOLINTBEGIN(bugprone-branch-clone): a later condition is well-formed only if the earlier fails
template <class T, class Options> DEBUG_PRINT_FN constexpr misuse find_fragment_misuse() {
  if constexpr (has_traits<T> || is_dynamic<T> || is_placed<Options> ||
                has_option<Options, coords_tag> || has_option<Options, read_as_mbarrier> ||
                (is_pointer<T> ? !has_option<Options, shape_tag> : !is_element<T>)) {
    return misuse::fragment_storage;
  } else if constexpr (!is_element<typename stored_view_type<T, Options>::element_type>) {
    return misuse::fragment_storage;
  } else {
    using raw = raw_fragment<T, Options>;
    constexpr dtype_facts type = facts_of(raw::element::type);
    if (!type.is_real() || (!raw::placer::accumulates && !type.is_float() && type.bits > 8))
      return misuse::fragment_dtype;
    if constexpr (raw::is_shaped)
      return misuse::no;
    else
      return raw::placer::fits(raw::values_under(raw::outer_rank)) ? misuse::no
                                                                   : misuse::fragment_size;
  }
}
// NOLINTEND(bugprone-branch-clone)

template <class T, class Options> DEBUG_PRINT_FN constexpr misuse find_barrier_misuse() {
  if constexpr (is_placed<Options>)
    return misuse::barrier_size;
  else if constexpr (is_pointer<T> || wraps_pointer<T> || has_option<Options, shape_tag>)
    return misuse::no;
  else
    return bits_of<typename decltype(memory_view(declval<const T&>()))::element_type>() == 64
               ? misuse::no
               : misuse::barrier_size;
}

template <class T, class Options> DEBUG_PRINT_FN constexpr misuse find_view_misuse() {
  constexpr misuse first = find_storage_misuse<T, Options>();
  if constexpr (first == misuse::no && has_option<Options, fragment_tag>) {
    return find_fragment_misuse<T, Options>();
  } else if constexpr (first == misuse::no && has_option<Options, read_as_mbarrier>) {
    return find_barrier_misuse<T, Options>();
  } else if constexpr (first != misuse::no || !is_placed<Options>) {
    return first;
  } else if constexpr (is_dynamic<T> || takes_shape<T>) {
    return is_dynamic<T> ? misuse::swizzle_storage : misuse::own_rank;
  } else {
    if constexpr (has_option<Options, layout_tag>) {
      if (!has_usable_layout<Options>())
        return misuse::layout_function;
    }
    if constexpr (has_option<Options, swizzle_tag>)
      return find_swizzle_misuse<T, Options>();
    else
      return misuse::no;
  }
}

// The shape of an array's view, whose elements take `Bits` each.
template <class T, i64 Bits> DEBUG_PRINT_FN constexpr auto array_shape() {
  dims<flattened<T>::rank> shape;
  flattened<T>::extents(shape.values);
  constexpr int last = flattened<T>::rank - 1;
  shape[last] = shape[last] * bits_of<typename flattened<T>::type>() / Bits;
  return shape;
}

template <class T, class Options>
inline constexpr bool has_array_shape =
    is_fixed_array<T> && !is_stack<T> && !has_option<Options, shape_tag>;

template <class T, class Options> DEBUG_PRINT_FN constexpr bool has_whole_blocks() {
  constexpr i64 bytes = facts_of_block(Options::format).bytes;
  if constexpr (is_placed<Options>)
    return false;
  else if constexpr (has_array_shape<T, Options>)
    return array_shape<T, 8>()[flattened<T>::rank - 1] % bytes == 0;
  else if constexpr (has_option<Options, shape_tag> || has_traits<T> || is_pointer<T>)
    return true;
  else
    return sizeof(T) % bytes == 0;
}

template <class View> DEBUG_PRINT_FN constexpr dtype plain_type_of() {
  if constexpr (is_same<typename View::read_type, typed_at_run_time>)
    return dtype::composite;
  else
    return View::rank != 0 && items<View>::rank == View::rank ? items<View>::traits::type
                                                              : dtype::composite;
}

template <class Options> DEBUG_PRINT_FN constexpr bool has_usable_scales() {
  using object = scales_object<Options>;
  if constexpr (is_dynamic<object> || takes_shape<object> ||
                find_storage_misuse<object, decltype(options_of_scales<Options>())>() != misuse::no)
    return false;
  else
    return can_be_scale(plain_type_of<stored_scales<Options>>()) &&
           (!Options::is_interleaved ||
            is_same<typename stored_scales<Options>::read_type, by_stride>);
}

// As far as the types tell. The rest is checked at each dump.
template <class T, class Options, class View> DEBUG_PRINT_FN constexpr bool can_scales_fit() {
  using object = scales_object<Options>;
  using scales = stored_scales<Options>;
  constexpr int scale_rank = Options::is_interleaved ? 1 : scales::rank;
  if constexpr (has_array_shape<T, Options> && has_array_shape<object, option_set<>> &&
                Options::literal_run != 0) {
    auto extents = array_shape<object, bits_of<typename scales::element_type>()>();
    for (int axis = scale_rank; axis < scales::rank; ++axis)
      extents[0] *= extents[axis];
    const auto shape = array_shape<T, bits_of<typename View::element_type>()>();
    return scale_map{Options::literal_run, 1, View::rank, scale_rank, Options::is_interleaved}.fits(
        shape.values, extents.values);
  } else {
    return Options::is_interleaved ? View::rank >= 2 : scale_rank == 1 || scale_rank == View::rank;
  }
}

template <class T, class Options> DEBUG_PRINT_FN constexpr misuse find_scales_misuse() {
  if constexpr (!has_usable_scales<Options>()) {
    return misuse::scale_type;
  } else if constexpr (is_dynamic<T>) {
    return misuse::no;
  } else {
    using view = decltype(view_of(declval<const T&>(), declval<const Options&>()));
    if constexpr (has_option<Options, blocks_tag> || !can_be_scaled(plain_type_of<view>()))
      return misuse::scaled_type;
    else
      return can_scales_fit<T, Options, view>() ? misuse::no : misuse::scale_shape;
  }
}

template <class T, class Options> DEBUG_PRINT_FN constexpr misuse find_misuse() {
  constexpr misuse first = find_view_misuse<T, Options>();
  if constexpr (first != misuse::no) {
    return first;
  } else {
    if constexpr (has_option<Options, blocks_tag>) {
      if (!has_whole_blocks<T, Options>())
        return misuse::block_rows;
    }
    if constexpr (has_option<Options, mask_tag> && !is_dynamic<T>) {
      constexpr int rank =
          items<decltype(view_of(declval<const T&>(), declval<const Options&>()))>::rank;
      if (rank == 0 || !takes_indices<decltype(Options::get_mask), indices_to<rank>>)
        return misuse::mask_function;
    }
    if constexpr (has_option<Options, scales_tag>)
      return find_scales_misuse<T, Options>();
    else
      return misuse::no;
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
  X(T, Options, layout_function,                                                                   \
    "debug_print::layout needs debug_print::shape, no stride, and a function that takes an index " \
    "for each extent and gives an offset")                                                         \
  X(T, Options, swizzle_mode, "debug_print::swizzle takes a width in bytes: 32, 64 or 128")        \
  X(T, Options, swizzle_storage,                                                                   \
    "debug_print::swizzle views an array, or a pointer with debug_print::shape, whose elements "   \
    "divide 16 bytes")                                                                             \
  X(T, Options, swizzle_rows,                                                                      \
    "a swizzled tile has rows of the swizzle's width, or 8n rows of a multiple of it; give its "   \
    "debug_print::shape, and a debug_print::stride for narrower rows")                             \
  X(T, Options, fragment_storage,                                                                  \
    "debug_print::fragment views an array of numbers, or a pointer with debug_print::shape, and "  \
    "takes no coords, swizzle or layout")                                                          \
  X(T, Options, fragment_dtype,                                                                    \
    "these registers do not say what they hold; add a debug_print::dtype, as in dtype(bf16)")      \
  X(T, Options, fragment_size,                                                                     \
    "the last axis is not one thread's part of this fragment: 1, 2 or 4 registers of mma_a, 1 or " \
    "2 "                                                                                           \
    "of mma_b, 4 of wgmma_a, 2 or 4 sums of mma_c, or 4n sums of wgmma_d up to 128; regroup the "  \
    "values with debug_print::shape")                                                              \
  X(T, Options, barrier_size,                                                                      \
    "debug_print::dtype(mbarrier) views 64-bit words, or any memory with debug_print::shape")      \
  X(T, Options, block_rows,                                                                        \
    "quantized blocks need rows of whole blocks, with no swizzle or layout; check the dtype, or "  \
    "give a debug_print::shape in values")                                                         \
  X(T, Options, mask_function,                                                                     \
    "debug_print::mask needs a tensor, and a function that takes an index for each of its axes "   \
    "and gives a bool")                                                                            \
  X(T, Options, scaled_type,                                                                       \
    "debug_print::scales applies to a tensor of single numbers of at most 32 bits; give packed "   \
    "storage a debug_print::dtype, such as e2m1")                                                  \
  X(T, Options, scale_type,                                                                        \
    "scales must be a pointer or a tensor of floats of at most 32 bits, and plain storage if "     \
    "interleaved; name the type of raw bytes, as in scales(s, 32, e8m0)")                          \
  X(T, Options, scale_shape,                                                                       \
    "the scales do not fit: give one for each run of the last axis, in the same axes or flat; "    \
    "interleaved ones fill whole tiles of 128 rows by 4")                                          \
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

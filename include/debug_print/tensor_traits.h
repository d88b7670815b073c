// The extension point for tensor types. docs/types.md is its manual.
#ifndef DEBUG_PRINT_TENSOR_TRAITS_H
#define DEBUG_PRINT_TENSOR_TRAITS_H

#include "detail/abi/wire_format.h"
#include "detail/derive/blocks.h"
#include "detail/view/element.h"
#include "detail/view/mbarrier.h"

namespace debug_print {

// Specialize this with `static auto view(const T&)`, returning strided(...) or indexed(...).
// Optionally, `static constexpr storage kept` says where the elements are.
template <class T, class = void> struct tensor_traits {};

enum class storage : detail::u8 {
  elsewhere, // the object points to its elements
  embedded,  // they are part of the object
  registers, // they are part of the object, and taking its address would slow the kernel down
};

// For a tensor that is spread over threads: `static constexpr gather_scope gathered` names their
// group, and `static dims<Rank> place(int thread, int value)` says where each value of a view belongs.
using detail::gather_scope;

// The calling thread's lane in its warp; zero in host code.
DEBUG_PRINT_FN int lane_index() {
  int lane = 0;
#ifdef __CUDA_ARCH__
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
#endif
  return lane;
}

// For a partial specialization that names its type as text, and so needs no declaration of it.
template <class T, class... Names> DEBUG_PRINT_FN constexpr bool is_named(Names... names) {
  return detail::is_named<T>(names...);
}
template <bool Condition> using only_if = detail::enable_if<Condition>;

// Extents, strides or an index, outermost first.
template <int Rank> struct dims {
  index_t values[Rank > 0 ? Rank : 1] = {};

  constexpr dims() = default;
  DEBUG_PRINT_ANY_SIDE
  template <class First, class... Rest, class = decltype(index_t(detail::declval<const First&>()))>
  DEBUG_PRINT_FN constexpr explicit dims(First first, Rest... rest)
      : values{static_cast<index_t>(first), static_cast<index_t>(rest)...} {}

  DEBUG_PRINT_FN constexpr index_t& operator[](int axis) { return values[axis]; }
  DEBUG_PRINT_FN constexpr index_t operator[](int axis) const { return values[axis]; }
};

template <class... T> dims(T...) -> dims<sizeof...(T)>;
template <int Rank> dims(dims<Rank>) -> dims<Rank>;

template <int Rank> DEBUG_PRINT_FN constexpr dims<Rank> row_major(const dims<Rank>& shape) {
  dims<Rank> stride;
  detail::u64 step = 1; // unsigned, so that an absurd shape is reported and not undefined
  for (int axis = Rank - 1; axis >= 0; --axis) {
    stride[axis] = static_cast<index_t>(step);
    step *= static_cast<detail::u64>(shape[axis]);
  }
  return stride;
}

namespace detail {
struct by_stride {};
struct typed_at_run_time {
  dtype type;
};
} // namespace detail

template <class Element, int Rank, class Read = detail::by_stride, class Notation = detail::none>
struct tensor_view {
  using element_type = Element;
  using read_type = Read;
  using notation_type = Notation;
  static constexpr int rank = Rank;

  dims<Rank> shape;
  Read read;
  Notation notation = {}; // a composite that spells the layout in the type's own way
  dims<Rank> stride = {};
  const void* address = nullptr;
  int first_bit = 0; // of packed elements that start within a byte
  detail::u8 flags = 0;
  detail::view_status status = detail::view_status::ok;

  // For the header of an indexed view. The address is also checked for null.
  DEBUG_PRINT_FN tensor_view at(const volatile void* base) const {
    tensor_view result = *this;
    result.address = detail::untyped(base);
    result.flags |= detail::has_address;
    return result;
  }
  DEBUG_PRINT_FN tensor_view with_stride(const dims<Rank>& steps) const {
    tensor_view result = *this;
    result.stride = steps;
    result.flags |= detail::has_stride;
    return result;
  }
  template <class Other>
  DEBUG_PRINT_FN tensor_view<Element, Rank, Read, Other> with_notation(const Other& other) const {
    return {shape, read, other, stride, address, first_bit, flags, status};
  }
};

// Elements at base[index[0] * stride[0] + ...]. Name the element type to reinterpret the memory.
template <class Element = detail::none, class Stored, int Rank>
DEBUG_PRINT_FN auto strided(Stored* base, const dims<Rank>& shape, const dims<Rank>& stride) {
  using element = detail::conditional<detail::is_same<Element, detail::none>, Stored, Element>;
  tensor_view<element, Rank> view{shape, {}};
  if constexpr (detail::is_same<detail::bare<element>, detail::unknown_packing>)
    view.status = detail::view_status::unknown_dtype;
  if constexpr (detail::is_mbarrier<detail::bare<element>>) {
    if (!detail::can_ask_barrier(detail::untyped(base)))
      view.status = detail::view_status::barrier_elsewhere;
  }
  return view.at(base).with_stride(stride);
}

template <class Element = detail::none, class Stored, int Rank>
DEBUG_PRINT_FN auto strided(Stored* base, const dims<Rank>& shape) {
  return strided<Element>(base, shape, row_major(shape));
}

// For a descriptor that has its element type as a value. Each element takes whole bytes.
template <int Rank>
DEBUG_PRINT_FN auto strided(const volatile void* base, dtype type, const dims<Rank>& shape,
                            const dims<Rank>& stride) {
  const bool known = detail::facts_of(type).bits != 0;
  tensor_view<detail::u64, Rank, detail::typed_at_run_time> view{shape, {known ? type : dtype::u8}};
  view.status = known ? detail::view_status::ok : detail::view_status::unknown_dtype;
  return view.at(base).with_stride(stride);
}

// The signed integer type of 1, 2, 4 or 8 bytes. A view of any other size is reported, not read.
DEBUG_PRINT_FN constexpr dtype integer_of_size(index_t bytes) {
  switch (bytes) {
  case 1:
    return dtype::i8;
  case 2:
    return dtype::i16;
  case 4:
    return dtype::i32;
  case 8:
    return dtype::i64;
  default:
    return dtype::composite;
  }
}

// Elements as `read(dims<Rank>)` gives them, converted to `Element`.
template <class Element, int Rank, class Read>
DEBUG_PRINT_FN auto indexed(const dims<Rank>& shape, const Read& read) {
  return tensor_view<Element, Rank, Read>{shape, read};
}

// For host code, traits may have `static described_tensor describe(const T&)` instead of a view. Then
// nothing needs to be known at compile time.
struct described_tensor {
  const void* data = nullptr;
  dtype type = dtype::composite;            // each element takes whole bytes; not read if left so
  block_format format = block_format::none; // in place of a type
  int rank = 0;
  index_t shape[detail::max_rank] = {};
  index_t byte_stride[detail::max_rank] = {}; // with a format, the last is a block's size
  const char* name = nullptr;                 // serves as the title, if there is none
};

namespace detail {

// A pointer as a scalar, for something that has no extents.
DEBUG_PRINT_FN auto view_address(const volatile void* address) {
  return indexed<const void*>(
      dims<0>(), [value = untyped(address)](const dims<0>& /*index*/) { return value; });
}

// Traits that have `shape_rank` also have view(object, shape), for debug_print::shape.
template <class T> using traits_shape_rank = decltype(tensor_traits<bare<T>>::shape_rank);
template <class T> inline constexpr bool takes_shape = supports<T, traits_shape_rank>;

// Traits that have pointer(object) make it stand for that pointer under debug_print::shape.
template <class T>
using wrapped_pointer = decltype(tensor_traits<bare<T>>::pointer(declval<const bare<T>&>()));
template <class T> inline constexpr bool wraps_pointer = supports<T, wrapped_pointer>;

template <class T> using traits_view = decltype(tensor_traits<bare<T>>::view(declval<bare<T>&>()));
template <class T> using traits_storage = decltype(tensor_traits<bare<T>>::kept);
template <class T> inline constexpr bool has_traits = supports<T, traits_view>;

} // namespace detail
} // namespace debug_print

#endif

// CuTe's tensors and layouts, and the tuples and constants that they are made of.
#ifndef DEBUG_PRINT_ADAPTERS_CUTE_H
#define DEBUG_PRINT_ADAPTERS_CUTE_H

#include "../detail/abi/linear_layout.h"
#include "../detail/view/tuple.h"
#include "../tensor_memory.h"

namespace debug_print {
namespace detail {

template <class T>
inline constexpr bool is_cute_tuple = is_named<T>("cute::tuple", "cute::ArithmeticTuple");
template <class T> inline constexpr bool is_cute_layout = is_named<T>("cute::Layout");
template <class T> inline constexpr bool is_composed = is_named<T>("cute::ComposedLayout");

template <class T>
struct composite_traits<T, enable_if<is_named<T>("cute::C", "cute::integral_constant")>>
    : describable {
  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) {
    out.number(static_cast<i64>(T::value));
  }
};

template <class T>
struct composite_traits<T, enable_if<is_named<T>("cute::Underscore")>> : describable {
  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) { out.text("_"); }
};

template <class T>
struct composite_traits<T, enable_if<is_cute_tuple<T>>> : tuple_description<T> {};

// A stride of a coordinate tensor: 2@1 is twice the unit vector of mode 1. CuTe lists the modes of
// a nested one from the inside out.
template <template <class, int...> class Basis, class Scale, int... Modes>
struct composite_traits<Basis<Scale, Modes...>,
                        enable_if<is_named<Basis<Scale, Modes...>>("cute::ScaledBasis")>>
    : describable {
  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) {
    out.part([](const auto& basis) { return basis.value(); });
    const int modes[] = {0, Modes...};
    for (int i = sizeof...(Modes); i > 0; --i) {
      out.text("@");
      out.number(modes[i]);
    }
  }
};

template <class T>
struct composite_traits<T, enable_if<is_named<T>("cute::Swizzle")>> : describable {
  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) {
    out.text("Swizzle<");
    out.number(T::num_bits);
    out.text(",");
    out.number(T::num_base);
    out.text(",");
    out.number(T::num_shft);
    out.text(">");
  }
};

// The GMMA and UMMA atoms hold a flag in place of an offset. It says that the swizzle acts on the
// byte addresses of elements of `bits`, of which each stands for `sparsity` logical ones.
template <class Offset, class = void> struct pointer_flag : none {};
template <template <int...> class Flag, int... SparsityAndBits>
struct pointer_flag<Flag<SparsityAndBits...>,
                    enable_if<is_named<Flag<SparsityAndBits...>>(
                        "cute::smem_ptr_flag_bits", "cute::smem_sparse_ptr_flag_bits")>> {
  static constexpr index_t bits = (static_cast<void>(0), ..., SparsityAndBits);
  static constexpr index_t sparsity = (SparsityAndBits * ...) / bits;
};

template <class Layout> using composed_offset = bare<decltype(declval<const Layout&>().offset())>;
template <class Layout> using flag_bits = decltype(pointer_flag<composed_offset<Layout>>::bits);
template <class Layout> inline constexpr bool swizzles_bytes = supports<Layout, flag_bits>;

template <class Layout> using static_zero = enable_if<composed_offset<Layout>::value == 0>;

// What lies between the two halves of a composed layout, as CuTe prints it.
template <class Layout, class Out, class Get>
DEBUG_PRINT_FN constexpr void describe_offset([[maybe_unused]] Out& out,
                                              [[maybe_unused]] Get get_offset) {
  if constexpr (swizzles_bytes<Layout>) {
    using flag = pointer_flag<composed_offset<Layout>>;
    if (flag::sparsity == 1) {
      out.text(" o smem_ptr[");
    } else {
      out.text(" o smem_sparse<");
      out.number(flag::sparsity);
      out.text(">_ptr[");
    }
    out.number(flag::bits);
    out.text("b]");
  } else if constexpr (!supports<Layout, static_zero>) {
    out.text(" o ");
    out.part(get_offset);
  }
}

// As a field of something else. On its own, a layout prints as the tensor of its offsets.
template <class T>
struct composite_traits<T, enable_if<is_cute_layout<T> || is_composed<T>>> : describable {
  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) {
    if constexpr (is_composed<T>) {
      out.part([](const auto& layout) { return layout.layout_a(); });
      describe_offset<T>(out, [](const auto& layout) { return layout.offset(); });
      out.text(" o ");
      out.part([](const auto& layout) { return layout.layout_b(); });
    } else {
      out.part([](const auto& layout) { return layout.shape(); });
      out.text(":");
      out.part([](const auto& layout) { return layout.stride(); });
    }
  }
};

template <class Layout> DEBUG_PRINT_FN constexpr auto innermost(const Layout& layout) {
  if constexpr (is_composed<Layout>)
    return innermost(layout.layout_b());
  else
    return layout;
}

// The header's fields. A swizzle is part of the layout, or of the pointer.
template <class Layout, class PointerSwizzle, int Sparsity = 1> struct cute_notation {
  Layout layout;
};

template <class Layout, class PointerSwizzle, int Sparsity>
struct composite_traits<cute_notation<Layout, PointerSwizzle, Sparsity>> : describable {
  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) {
    constexpr bool is_tuple = is_cute_tuple<bare<decltype(declval<Layout>().shape())>>;
    out.text(is_tuple ? "" : "(");
    out.part([](const auto& n) { return n.layout.shape(); });
    out.text(is_tuple ? "\x03" : ")\x03(");
    out.part([](const auto& n) { return innermost(n.layout).stride(); });
    out.text(is_tuple ? "\x03" : ")\x03");
    if constexpr (is_composed<Layout>) {
      using outer = bare<decltype(declval<Layout>().layout_a())>;
      out.text(is_named<outer>("cute::Swizzle") ? "swizzle=" : "composed_with=");
      out.part([](const auto& n) { return n.layout.layout_a(); });
      if constexpr (swizzles_bytes<Layout>)
        describe_offset<Layout>(out, none{});
    } else if constexpr (!is_same<PointerSwizzle, none>) {
      out.text("swizzle=");
      out.part([](const auto& /*n*/) { return PointerSwizzle{}; });
    }
    if constexpr (Sparsity != 1) {
      out.text(is_composed<Layout> || !is_same<PointerSwizzle, none> ? ", sparsity=" : "sparsity=");
      out.number(Sparsity);
    }
  }
};

// Calls visit(extent, stride) for each leaf of a mode, the fastest first.
template <class Shape, class Stride, class Visit, int... Modes>
DEBUG_PRINT_FN constexpr void for_each_leaf(const Shape& shape, const Stride& stride,
                                            const Visit& visit, indices<Modes...> /*modes*/ = {}) {
  if constexpr (!is_cute_tuple<Shape>)
    visit(shape, stride);
  else if constexpr (!is_same<indices<Modes...>, typename modes_of<Shape>::type>)
    for_each_leaf(shape, stride, visit, typename modes_of<Shape>::type{});
  else
    (for_each_leaf(get<Modes>(shape), get<Modes>(stride), visit), ...);
}

template <int Mode, class T> DEBUG_PRINT_FN constexpr auto mode_of(const T& modes) {
  if constexpr (is_cute_tuple<T>)
    return get<Mode>(modes);
  else
    return modes;
}

template <class Shape> DEBUG_PRINT_FN constexpr index_t size_of(const Shape& shape) {
  index_t size = 1;
  for_each_leaf(shape, shape,
                [&](auto extent, auto /*same*/) { size *= static_cast<index_t>(extent); });
  return size;
}

template <class T>
inline constexpr bool has_integer_leaves =
    is_integer<T> || is_named<T>("cute::C", "cute::integral_constant", "cute::MixedBits");
template <template <class...> class Tuple, class First, class... Rest>
inline constexpr bool has_integer_leaves<Tuple<First, Rest...>> =
    is_cute_tuple<Tuple<First, Rest...>> && has_integer_leaves<First> &&
    (has_integer_leaves<Rest> && ...);

// What lies under an iterator's tags.
template <class Iterator, class = void> struct cute_iterator {
  using pointer = Iterator;
  using swizzle = none;
  DEBUG_PRINT_FN static pointer unwrap(const Iterator& iterator) { return iterator; }
};

template <class Tagged>
struct cute_iterator<
    Tagged, enable_if<is_named<Tagged>("cute::gmem_ptr", "cute::smem_ptr", "cute::rmem_ptr")>>
    : cute_iterator<typename Tagged::iterator> {
  DEBUG_PRINT_FN static auto unwrap(const Tagged& tagged) {
    return cute_iterator<typename Tagged::iterator>::unwrap(tagged.get());
  }
};

template <template <class, class> class Swizzled, class Swizzle, class Inner>
struct cute_iterator<Swizzled<Swizzle, Inner>,
                     enable_if<is_named<Swizzled<Swizzle, Inner>>("cute::swizzle_ptr")>>
    : cute_iterator<Inner> {
  using swizzle = Swizzle;
  DEBUG_PRINT_FN static auto unwrap(const Swizzled<Swizzle, Inner>& swizzled) {
    return cute_iterator<Inner>::unwrap(swizzled.get());
  }
};

// Reads a tensor or a layout through its own call operator, one integer for each mode.
template <class T, class Value, int... Modes> struct cute_reader {
  const T* source;
  DEBUG_PRINT_FN Value operator()([[maybe_unused]] const dims<sizeof...(Modes)>& index) const {
    if constexpr (sizeof...(Modes) == 0)
      return (*source)(0);
    else
      return (*source)(index[Modes]...);
  }
};

// The same, for a tensor whose elements each have an address.
template <class T, class Value, int... Modes>
struct cute_placed_reader : cute_reader<T, Value, Modes...> {
  DEBUG_PRINT_FN item_place place(const void* /*base*/, const dims<sizeof...(Modes)>& index) const {
    return {reinterpret_cast<u64>(__builtin_addressof((*this->source)(index[Modes]...))),
            sizeof(Value), 0};
  }
};

// Whether a layout is strides, or a swizzle of strides after a plain offset.
template <class Layout, class PointerSwizzle> DEBUG_PRINT_FN constexpr bool is_cute_linear() {
  if constexpr (is_composed<Layout>)
    return is_same<PointerSwizzle, none> && has_integer_leaves<composed_offset<Layout>> &&
           is_named<bare<decltype(declval<Layout>().layout_a())>>("cute::Swizzle") &&
           !swizzles_bytes<Layout> &&
           is_cute_layout<bare<decltype(declval<Layout>().layout_b())>> &&
           is_cute_linear<bare<decltype(declval<Layout>().layout_b())>, none>();
  else
    return has_integer_leaves<bare<decltype(declval<Layout>().stride())>> &&
           (is_same<PointerSwizzle, none> || is_named<PointerSwizzle>("cute::Swizzle"));
}

// Either of those, where the layout can be told to the runtime.
template <class Reader, class PointerSwizzle, int ItemBits, int... Modes>
struct cute_linear_reader : Reader {
  void describe_layout(linear_layout& layout) const {
    layout.count = 0;
    layout.item_bits = ItemBits;
    const auto& own = this->source->layout();
    if constexpr (is_composed<bare<decltype(own)>>) {
      add_swizzle<bare<decltype(own.layout_a())>>(layout, linear_layout::offset_swizzle_axis);
      layout.add(linear_layout::offset_swizzle_axis, 1, static_cast<i64>(own.offset()));
    } else if constexpr (!is_same<PointerSwizzle, none>) {
      add_swizzle<PointerSwizzle>(layout, linear_layout::address_swizzle_axis);
    }
    (describe_mode<Modes>(layout), ...);
  }

  // How many indices on the last axis lead to one element, as in CUTLASS's tensors of scales.
  DEBUG_PRINT_FN index_t repeats() const {
    index_t count = 1;
    bool has_moved = false;
    visit_mode<sizeof...(Modes) - 1>([&](auto extent, auto stride) {
      has_moved = has_moved || (static_cast<i64>(stride) != 0 && static_cast<i64>(extent) != 1);
      count *= has_moved ? 1 : static_cast<i64>(extent);
    });
    return count;
  }

private:
  template <class Swizzle> static void add_swizzle(linear_layout& layout, int kind) {
    constexpr int lowest = Swizzle::num_base + larger(Swizzle::num_shft, 0);
    layout.add(kind, static_cast<i64>(low_bits(Swizzle::num_bits) << lowest), Swizzle::num_shft);
  }

  template <int Mode, class Visit> DEBUG_PRINT_FN void visit_mode(const Visit& visit) const {
    const auto strides = innermost(this->source->layout());
    for_each_leaf(mode_of<Mode>(strides.shape()), mode_of<Mode>(strides.stride()), visit);
  }

  // Apart from the fold, since nvcc does not expand a pack that a generic lambda names.
  template <int Mode> void describe_mode(linear_layout& layout) const {
    visit_mode<Mode>([&](auto extent, auto stride) {
      layout.add(Mode, static_cast<i64>(extent), static_cast<i64>(stride));
    });
  }
};

// A stored element stands for several logical ones. A swizzled tensor's own call operator asserts
// that it is asked for the first of them.
template <class T, int... Modes> struct cute_sparse_reader {
  const T* source;
  DEBUG_PRINT_FN auto operator()(const dims<sizeof...(Modes)>& index) const {
    const index_t offset = source->layout()(index[Modes]...);
    return source->data()[offset - (offset % T::value_type::sparsity)].elem_;
  }
};

template <class T, int... Modes>
using cute_value = bare<decltype(declval<const T&>()((static_cast<void>(Modes), index_t{})...))>;

// A tmem_ptr counts elements, 2^Shift to a column and 2^16 columns to a lane. It keeps its place within
// a column in its top bits.
template <class Layout, int Shift, int... Modes> struct cute_lane_locator {
  static constexpr index_t lane_stride = index_t{1} << (16 + Shift);
  Layout layout;
  u32 top_byte;

  DEBUG_PRINT_FN static constexpr int columns() {
    if constexpr (__is_empty(Layout))
      return static_cast<int>(smaller<index_t>(
          (((decltype(cosize(declval<const Layout&>()))::value - 1) % lane_stride) >> Shift) +
              (Shift == 0 ? 1 : 2),
          tensor_memory_columns));
    else
      return tensor_memory_columns;
  }

  DEBUG_PRINT_FN dims<2> operator()(const dims<sizeof...(Modes)>& index) const {
    const index_t offset =
        static_cast<index_t>(layout(index[Modes]...)) + (top_byte >> (8 - Shift));
    return dims<2>(offset / lane_stride, offset % lane_stride);
  }
};

// The two members of cute::subbyte_iterator, which has no accessor for the second.
struct subbyte_position {
  const void* byte;
  u8 bit;
};

template <class T, int... Modes>
DEBUG_PRINT_FN auto view_cute_tensor(const T& tensor, indices<Modes...> /*modes*/) {
  using iterator = cute_iterator<bare<decltype(tensor.data())>>;
  using pointer = typename iterator::pointer;
  using layout = typename T::layout_type;
  using value = typename T::value_type;
  constexpr bool is_subbyte = is_named<pointer>("cute::subbyte_iterator");
  constexpr bool is_linear = is_cute_linear<layout, typename iterator::swizzle>();
  constexpr bool is_swizzled = is_composed<layout> || !is_same<typename iterator::swizzle, none>;
  constexpr bool is_flat = (!is_cute_tuple<decltype(mode_of<Modes>(tensor.shape()))> && ...);
  const dims<sizeof...(Modes)> shape{size_of(mode_of<Modes>(tensor.shape()))...};
  const cute_notation<layout, typename iterator::swizzle> notation{tensor.layout()};
  [[maybe_unused]] const pointer base = iterator::unwrap(tensor.data());

  if constexpr (is_pointer<pointer> && is_linear && !is_swizzled && is_flat) {
    return strided(base, shape, dims<sizeof...(Modes)>{mode_of<Modes>(tensor.stride())...});
  } else if constexpr (is_pointer<pointer> || is_subbyte) {
    constexpr int bits = is_subbyte ? facts_of(element_dtype<value>()).bits : sizeof(value) * 8;
    using own = conditional<is_subbyte || sizeof...(Modes) == 0, cute_reader<T, value, Modes...>,
                            cute_placed_reader<T, value, Modes...>>;
    using reader =
        conditional<is_linear && !(is_subbyte && is_same<value, bool>),
                    cute_linear_reader<own, typename iterator::swizzle, bits, Modes...>, own>;
    reader read{};
    read.source = &tensor;
    auto view = indexed<typename T::element_type>(shape, read).with_notation(notation);
    if constexpr (is_subbyte) {
      static_assert(sizeof(pointer) == sizeof(subbyte_position));
      const auto position = bit_copy<subbyte_position>(base);
      view.first_bit = position.bit;
      return view.at(position.byte);
    } else {
      return view.at(base);
    }
  } else if constexpr (is_named<pointer>("cute::sparse_ptr")) {
    return indexed<typename value::raw_type>(shape, cute_sparse_reader<T, Modes...>{&tensor})
        .with_notation(
            cute_notation<layout, typename iterator::swizzle, value::sparsity>{tensor.layout()})
        .at(cute_iterator<typename pointer::iterator>::unwrap(base.get()));
  } else if constexpr (is_named<pointer>("cute::tmem_ptr")) {
    using locator = cute_lane_locator<layout, pointer::OffsetShift, Modes...>;
    return in_tensor_memory<value, locator::columns()>(base.get() & 0xffffff, shape,
                                                       locator{tensor.layout(), base.get() >> 24})
        .with_notation(notation);
  } else {
    using computed = cute_value<T, Modes...>;
    return indexed<computed>(shape, cute_reader<T, computed, Modes...>{&tensor})
        .with_notation(notation);
  }
}

// The offsets at which a tensor of this layout has its elements, if it starts at an aligned address.
// The layout's own call operator ignores the flag, and swizzles the offsets as if they were bytes.
template <class T, int... Modes> struct byte_swizzle_reader {
  const T* layout;
  DEBUG_PRINT_FN index_t operator()(const dims<sizeof...(Modes)>& index) const {
    using flag = pointer_flag<composed_offset<T>>;
    const index_t logical = layout->layout_b()(index[Modes]...);
    const index_t bit = logical / flag::sparsity * flag::bits;
    const index_t moved = (static_cast<index_t>(layout->layout_a()(bit / 8)) * 8) + (bit % 8);
    return (moved / flag::bits * flag::sparsity) + (logical % flag::sparsity);
  }
};

template <class T, int... Modes>
DEBUG_PRINT_FN auto view_cute_layout(const T& layout, indices<Modes...> /*modes*/) {
  using offset = cute_value<T, Modes...>;
  using element =
      conditional<has_integer_leaves<offset> && !is_cute_tuple<offset>, index_t, offset>;
  using reader = conditional<swizzles_bytes<T>, byte_swizzle_reader<T, Modes...>,
                             cute_reader<T, element, Modes...>>;
  return indexed<element>(dims<sizeof...(Modes)>{size_of(mode_of<Modes>(layout.shape()))...},
                          reader{&layout})
      .with_notation(cute_notation<T, none>{layout});
}

template <class Iterator>
inline constexpr bool is_smem_iterator = is_named<Iterator>("cute::smem_ptr");
template <template <class, class> class Swizzled, class Swizzle, class Inner>
inline constexpr bool is_smem_iterator<Swizzled<Swizzle, Inner>> =
    is_named<Swizzled<Swizzle, Inner>>("cute::swizzle_ptr") && is_smem_iterator<Inner>;

template <class T> DEBUG_PRINT_FN constexpr index_t cute_on_chip_elements() {
  using layout = typename T::layout_type;
  if constexpr (__is_empty(layout) && (is_named<typename T::engine_type>("cute::ArrayEngine") ||
                                       is_smem_iterator<typename T::iterator>))
    return decltype(size(declval<const layout&>()))::value;
  else
    return 0;
}

} // namespace detail

template <class T> struct tensor_traits<T, only_if<is_named<T>("cute::Tensor")>> {
  static constexpr bool nests_in_kernels = true;
  static constexpr storage kept = is_named<typename T::engine_type>("cute::ArrayEngine")
                                      ? storage::registers
                                      : storage::elsewhere;
  static constexpr index_t on_chip_elements = detail::cute_on_chip_elements<T>();
  DEBUG_PRINT_FN static auto view(const T& tensor) {
    return detail::view_cute_tensor(tensor, detail::indices_to<T::rank>{});
  }
};

template <class T>
struct tensor_traits<T, only_if<detail::is_cute_layout<T> || detail::is_composed<T>>> {
  static constexpr bool nests_in_kernels = true;
  static constexpr storage kept = storage::embedded;
  DEBUG_PRINT_FN static auto view(const T& layout) {
    return detail::view_cute_layout(layout, detail::indices_to<T::rank>{});
  }
};

} // namespace debug_print

#endif

// Views whose elements are not at plain strides: debug_print::swizzle and debug_print::layout.
#ifndef DEBUG_PRINT_DETAIL_VIEW_PLACED_H
#define DEBUG_PRINT_DETAIL_VIEW_PLACED_H

#include "attributes.h"
#include "composite.h"

namespace debug_print::detail {

// Every offset of a function is checked against its memory ahead of a dump, which takes time.
constexpr double max_placed_elements = 1 << 26;

// Strides, with the last axis cut into panels of `width` elements that lie `panel_stride` apart.
template <int Rank> struct panel_offsets {
  dims<Rank> stride;
  index_t width;
  index_t panel_stride;

  DEBUG_PRINT_FN index_t operator()(const dims<Rank>& index) const {
    index_t offset = 0;
    DEBUG_PRINT_UNROLLED
    for (int i = 0; i < Rank; ++i)
      offset += index[i] * stride[i];
    if (index[Rank - 1] >= width)
      offset += index[Rank - 1] / width * (panel_stride - width);
    return offset;
  }
};

template <class Get, class Axes> struct function_offsets;
template <class Get, int... Axes> struct function_offsets<Get, indices<Axes...>> {
  Get get_function;

  DEBUG_PRINT_ANY_SIDE
  DEBUG_PRINT_FN index_t operator()(const dims<sizeof...(Axes)>& index) const {
    return static_cast<index_t>(get_function()(index[Axes]...));
  }
};

template <class Get, class Axes, class = void> inline constexpr bool gives_offsets = false;
template <class Get, int... Axes>
inline constexpr bool gives_offsets<Get, indices<Axes...>,
                                    void_t<decltype(static_cast<index_t>(declval<const Get&>()()(
                                        (static_cast<void>(Axes), index_t{})...)))>> = true;

// `Bits` is the size of an element, and `Swizzle` the width of the swizzle in bytes, or zero.
template <class Offsets, i64 Bits, i64 Swizzle> struct placed_reader {
  static constexpr bool is_scattered = true;
  Offsets offsets;

  template <int Rank>
  DEBUG_PRINT_FN item_place place(const void* base, const dims<Rank>& index) const {
    const auto bit = static_cast<i64>(static_cast<u64>(offsets(index)) * Bits);
    const auto shift = static_cast<u32>(bit & 7);
    return {swizzled(reinterpret_cast<u64>(base) + static_cast<u64>(bit >> 3), Swizzle),
            divide_up<u32>(shift + Bits, 8), shift};
  }
};

template <int Rank, i64 Bits, i64 Swizzle>
struct swizzled_reader : placed_reader<panel_offsets<Rank>, Bits, Swizzle> {
  static constexpr bool is_portable = true; // a copy serves any thread
  dims<Rank> shape;

  void describe_layout(linear_layout& layout) const {
    const panel_offsets<Rank>& at = this->offsets;
    layout.count = 0;
    layout.add(linear_layout::swizzle_axis, 1, Swizzle);
    for (int axis = 0; axis < Rank; ++axis)
      layout.add(axis, axis == Rank - 1 ? at.width : shape[axis], at.stride[axis]);
    if (at.width < shape[Rank - 1])
      layout.add(Rank - 1, shape[Rank - 1] / at.width, at.panel_stride);
  }
};

// The header's remark.
template <i64 Bytes, bool InPanels> struct swizzle_notation {
  index_t panels;
};

template <i64 Bytes, bool InPanels>
struct composite_traits<swizzle_notation<Bytes, InPanels>> : describable {
  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) {
    out.text("\x03\x03swizzle=");
    out.number(Bytes);
    out.text("B");
    if constexpr (InPanels) {
      out.text(", panels=");
      out.part([](const auto& notation) { return notation.panels; });
    }
  }
};

// TMA swizzles rows of exactly the swizzle's width. A wider tile is loaded as panels of such rows,
// and a panel holds whole groups of eight.
DEBUG_PRINT_FN constexpr bool fits_swizzle(i64 rows, i64 row_bits, i64 swizzle_bytes) {
  return row_bits == swizzle_bytes * 8 || (row_bits % (swizzle_bytes * 8) == 0 && rows % 8 == 0);
}

template <class View, class Read>
DEBUG_PRINT_FN auto with_reader(const View& view, const Read& read) {
  auto result = indexed<typename View::element_type>(view.shape, read).at(view.address);
  result.status = view.status;
  return result;
}

// `InPanels` says that the strides were not given, and so follow from the swizzle.
template <i64 Bytes, i64 Bits, bool InPanels, class View>
DEBUG_PRINT_FN auto swizzled_view(View view) {
  constexpr int last = View::rank - 1;
  panel_offsets<View::rank> offsets{view.stride, view.shape[last], 0};
  index_t panels = 1;
  if constexpr (InPanels) {
    if (view.status == view_status::ok && view.shape[last] > 0) {
      offsets.stride[last - 1] = offsets.width = Bytes * 8 / Bits;
      offsets.panel_stride = view.shape[last - 1] * offsets.width;
      panels = view.shape[last] / offsets.width;
      if (reinterpret_cast<u64>(view.address) % Bytes != 0 ||
          !fits_swizzle(view.shape[last - 1], view.shape[last] * Bits, Bytes))
        view.status = view_status::unfit_for_swizzle;
    }
  }
  return with_reader(view, swizzled_reader<View::rank, Bits, Bytes>{{offsets}, view.shape})
      .with_notation(swizzle_notation<Bytes, InPanels>{panels});
}

template <i64 Swizzle, i64 Bits, class View, class Get>
DEBUG_PRINT_FN auto laid_out_view(View view, const Get& get_function) {
  using offsets = function_offsets<Get, indices_to<View::rank>>;
  double count = 1;
  for (int axis = 0; axis < View::rank; ++axis)
    count *= static_cast<double>(view.shape[axis]);
  if (view.status == view_status::ok && count > max_placed_elements)
    view.status = view_status::too_many_offsets;
  const auto result = with_reader(view, placed_reader<offsets, Bits, Swizzle>{{get_function}});
  if constexpr (Swizzle != 0)
    return result.with_notation(swizzle_notation<Swizzle, false>{1});
  else
    return result;
}

// Zero if an extent is negative.
template <int Rank> DEBUG_PRINT_FN u64 count_of(const dims<Rank>& shape) {
  u64 count = 1;
  for (int axis = 0; axis < Rank; ++axis)
    count *= static_cast<u64>(larger<index_t>(shape[axis], 0));
  return count;
}

// The index at a row-major position.
template <int Rank> DEBUG_PRINT_FN dims<Rank> index_at(const dims<Rank>& shape, u64 position) {
  dims<Rank> index;
  DEBUG_PRINT_UNROLLED
  for (int axis = Rank - 1; axis >= 0; --axis) {
    index[axis] = static_cast<index_t>(position % static_cast<u64>(shape[axis]));
    position /= static_cast<u64>(shape[axis]);
  }
  return index;
}

// Marks a placed view that has an element outside the `bits` that follow its address.
template <class View> DEBUG_PRINT_FN View placed_within(View view, i64 bits) {
  const auto first = reinterpret_cast<u64>(view.address);
  const auto bytes = static_cast<u64>(divide_up<i64>(bits, 8));
  DEBUG_PRINT_ROLLED
  for (u64 i = count_of(view.shape); i-- > 0 && view.status == view_status::ok;) {
    const item_place place = view.read.place(view.address, index_at(view.shape, i));
    if (place.address - first >= bytes || place.address - first + place.bytes > bytes)
      view.status = view_status::beyond_array;
  }
  return view;
}

} // namespace debug_print::detail

namespace debug_print {

// A view for tensor_traits: a tile as debug_print::swizzle(Bytes) reads it.
template <index_t Bytes, class Element, int Rank>
DEBUG_PRINT_FN auto with_tma_swizzle(Element* base, const dims<Rank>& shape) {
  return detail::swizzled_view<Bytes, sizeof(Element) * 8, true>(strided(base, shape));
}

} // namespace debug_print

#endif

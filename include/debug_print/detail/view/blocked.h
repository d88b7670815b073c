// Views of ggml's quantized blocks as their values: debug_print::dtype(q4_0) and its kin.
#ifndef DEBUG_PRINT_DETAIL_VIEW_BLOCKED_H
#define DEBUG_PRINT_DETAIL_VIEW_BLOCKED_H

#include "../derive/blocks.h"
#include "attributes.h"
#include "composite.h"

namespace debug_print::detail {

// Strides count values, as if the blocks' values lay one after another.
template <block_format Format, int Rank> struct block_reader {
  static constexpr block_format format = Format;
  static constexpr bool is_portable = true;
  const void* base;
  dims<Rank> shape;
  dims<Rank> stride;

  DEBUG_PRINT_FN item_place place(const void* /*base*/, const dims<Rank>& index) const {
    index_t offset = 0;
    DEBUG_PRINT_UNROLLED
    for (int i = 0; i < Rank; ++i)
      offset += index[i] * stride[i];
    return block_place(Format, reinterpret_cast<u64>(base), offset);
  }

  DEBUG_PRINT_FN float operator()(const dims<Rank>& index) const {
    return block_value(Format, place(base, index));
  }

  void describe_layout(linear_layout& layout) const {
    layout.count = 0;
    layout.add(linear_layout::block_axis, 1, static_cast<i64>(Format));
    for (int axis = 0; axis < Rank; ++axis)
      layout.add(axis, shape[axis], stride[axis]);
  }
};

template <class Read> using format_of_reader = decltype(Read::format);
template <class View>
inline constexpr bool is_in_blocks = supports<typename View::read_type, format_of_reader>;

template <block_format Format> struct block_notation {};
template <block_format Format> struct composite_traits<block_notation<Format>> : describable {
  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) {
    out.text("\x03\x03quantized=");
    out.text(facts_of_block(Format).name);
  }
};

// Rescales extents and strides whose unit is 1 / `from` of a block to 1 / `to` of one. False unless
// each row is whole blocks, side by side.
template <int Rank>
DEBUG_PRINT_FN bool rescale_rows(dims<Rank>& shape, dims<Rank>& stride, index_t from, index_t to) {
  bool exact = stride[Rank - 1] == 1 && shape[Rank - 1] % from == 0;
  shape[Rank - 1] = shape[Rank - 1] / from * to;
  for (int axis = 0; axis < Rank - 1; ++axis) {
    exact = exact && stride[axis] % from == 0;
    stride[axis] = stride[axis] / from * to;
  }
  return exact;
}

template <block_format Format, int Rank>
DEBUG_PRINT_FN auto block_view(const void* base, const dims<Rank>& shape, const dims<Rank>& stride,
                               view_status status) {
  auto view = indexed<float>(shape, block_reader<Format, Rank>{base, shape, stride});
  view.status = status;
  return view.at(base).with_stride(stride).with_notation(block_notation<Format>{});
}

} // namespace debug_print::detail

#endif

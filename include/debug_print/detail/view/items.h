// Reads a view's items: its leaves, with the axes of any nest added, or its packed composites.
#ifndef DEBUG_PRINT_DETAIL_VIEW_ITEMS_H
#define DEBUG_PRINT_DETAIL_VIEW_ITEMS_H

#include "view_of.h"

namespace debug_print::detail {

template <class Element> struct composite_item {
  static constexpr dtype type = dtype::composite;
  static constexpr int leaf_bits = sizeof(Element) * 8;
  static constexpr int rank = 0;
  DEBUG_PRINT_FN static constexpr i64 extent(int /*axis*/) { return 0; }
};

template <class View>
DEBUG_PRINT_FN item_place strided_place(const View& view, const i64* index, i64 element_bits) {
  i64 bit = view.first_bit;
  for (int i = 0; i < View::rank; ++i)
    bit += index[i] * view.stride[i] * element_bits;
  const auto shift = static_cast<u32>(bit & 7);
  return {reinterpret_cast<u64>(view.address) + static_cast<u64>(bit >> 3),
          divide_up<u32>(shift + static_cast<u32>(element_bits), 8), shift};
}

// Whether a view's elements may lie anywhere, so that each must be checked before it is read.
template <class Read> using scatters = enable_if<Read::is_scattered>;
template <class View>
inline constexpr bool is_scattered = supports<typename View::read_type, scatters>;

// Whether a view's accessor can also tell where an element is.
template <class View>
using place_of = decltype(declval<const View&>().read.place(nullptr, dims<View::rank>()));
template <class View> inline constexpr bool has_places = supports<View, place_of>;

template <class View> struct items {
  using element = bare<typename View::element_type>;
  static constexpr bool composite = !is_element<element>;
  using traits = conditional<composite, composite_item<element>, element_traits<element>>;
  static constexpr int rank = View::rank + traits::rank;
  static constexpr bool strided = is_same<typename View::read_type, by_stride>;
  // Whether items in row-major order would be laid out in memory as they are in a record.
  static constexpr bool verbatim = strided && !composite && traits::leaf_bits >= 8;
  static constexpr u32 leaf_bytes = facts_of(traits::type).bytes();
  static_assert(rank <= max_rank, "debug_print prints at most 12 axes, vector lanes included");

  DEBUG_PRINT_FN static constexpr dtype type(const View& /*view*/) { return traits::type; }
  DEBUG_PRINT_FN static constexpr int leaf_bits(const View& /*view*/) { return traits::leaf_bits; }
  DEBUG_PRINT_FN static constexpr i64 element_bits(const View& /*view*/) {
    return bits_of<element>();
  }
  DEBUG_PRINT_FN static constexpr u32 item_bytes(const View& /*view*/) { return max_item_bytes(); }

  DEBUG_PRINT_FN static constexpr u32 max_item_bytes() {
    if constexpr (composite)
      return sizeof(packed_values<element>);
    else
      return leaf_bytes;
  }

  DEBUG_PRINT_FN static constexpr bool float_fields() {
    if constexpr (composite)
      return holds_floats<element>;
    else
      return false;
  }

  // Fills in what the view knows of itself. Strides count leaves.
  DEBUG_PRINT_FN static void describe(const View& view, record_header& header, axis* axes) {
    header.type = traits::type;
    header.status = view.status;
    header.flags |= view.flags | (float_fields() ? has_float_fields : 0);
    header.address = reinterpret_cast<u64>(view.address);
    header.item_bytes = item_bytes(view);
    header.rank = rank;
    i64 step = 1;
    DEBUG_PRINT_UNROLLED
    for (int i = rank - 1; i >= View::rank; --i) {
      axes[i].extent = traits::extent(i - View::rank);
      axes[i].stride = step;
      step *= traits::extent(i - View::rank);
    }
    if constexpr (strided)
      step = bits_of<element>() / traits::leaf_bits;
    DEBUG_PRINT_UNROLLED
    for (int i = 0; i < View::rank; ++i) {
      axes[i].extent = view.shape[i];
      axes[i].stride = static_cast<i64>(static_cast<u64>(view.stride[i]) * static_cast<u64>(step));
    }
  }

  // Of the element that holds an item. An accessor's own elements count as being at its address.
  DEBUG_PRINT_FN static item_place locate(const View& view, [[maybe_unused]] const i64* index) {
    if constexpr (has_places<View>)
      return view.read.place(view.address, outer_index(index));
    else if constexpr (strided)
      return strided_place(view, index, bits_of<element>());
    else
      return {reinterpret_cast<u64>(view.address), 1, 0};
  }

  // Where an item starts in its element.
  DEBUG_PRINT_FN static i64 leaf_bit([[maybe_unused]] const i64* index) {
    i64 leaf = 0;
    DEBUG_PRINT_UNROLLED
    for (int i = View::rank; i < rank; ++i)
      leaf = (leaf * traits::extent(i - View::rank)) + index[i];
    return leaf * traits::leaf_bits;
  }

  DEBUG_PRINT_ANY_SIDE
  DEBUG_PRINT_FN static void read(const View& view, const i64* index, void* item) {
    const i64 bit = leaf_bit(index);
    if constexpr (strided) {
      i64 offset = 0;
      DEBUG_PRINT_UNROLLED
      for (int i = 0; i < View::rank; ++i)
        offset += index[i] * view.stride[i];
      if constexpr (bits_of<element>() % 8 == 0)
        copy(item, static_cast<const u8*>(view.address) + (offset * (bits_of<element>() / 8)), bit);
      else
        copy(item, view.address, view.first_bit + (offset * bits_of<element>()) + bit);
    } else if constexpr (is_scattered<View>) {
      const item_place place = locate(view, index);
      copy(item, bit_copy<const void*>(place.address), place.shift + bit);
    } else {
      const element& value = view.read(outer_index(index));
      copy(item, __builtin_addressof(value), bit);
    }
  }

private:
  DEBUG_PRINT_FN static dims<View::rank> outer_index([[maybe_unused]] const i64* index) {
    dims<View::rank> outer;
    DEBUG_PRINT_UNROLLED
    for (int i = 0; i < View::rank; ++i)
      outer[i] = index[i];
    return outer;
  }

  DEBUG_PRINT_FN static void copy(void* item, const void* base, [[maybe_unused]] i64 bit) {
    if constexpr (composite) {
      const packed_values<element> values(*static_cast<const element*>(base));
      __builtin_memcpy(item, values.bytes, sizeof values.bytes);
    } else {
      read_leaf<traits>(item, base, bit);
    }
  }
};

template <int Rank> struct items<tensor_view<u64, Rank, typed_at_run_time>> {
  using view_type = tensor_view<u64, Rank, typed_at_run_time>;
  static constexpr int rank = Rank;
  static constexpr bool composite = false;
  static constexpr bool strided = true;
  static constexpr bool verbatim = true;

  DEBUG_PRINT_FN static dtype type(const view_type& view) { return view.read.type; }
  DEBUG_PRINT_FN static u32 item_bytes(const view_type& view) {
    return facts_of(type(view)).bytes();
  }
  DEBUG_PRINT_FN static int leaf_bits(const view_type& view) {
    return 8 * static_cast<int>(item_bytes(view));
  }
  DEBUG_PRINT_FN static i64 element_bits(const view_type& view) { return leaf_bits(view); }
  DEBUG_PRINT_FN static constexpr u32 max_item_bytes() { return 16; }
  DEBUG_PRINT_FN static constexpr bool float_fields() { return false; }

  DEBUG_PRINT_FN static void describe(const view_type& view, record_header& header, axis* axes) {
    const auto words = debug_print::strided<u64>(view.address, view.shape, view.stride);
    items<bare<decltype(words)>>::describe(words, header, axes);
    header.type = type(view);
    header.item_bytes = item_bytes(view);
    header.status = view.status;
  }

  DEBUG_PRINT_FN static item_place locate(const view_type& view, const i64* index) {
    return strided_place(view, index, leaf_bits(view));
  }

  DEBUG_PRINT_FN static void read(const view_type& view, const i64* index, void* item) {
    i64 offset = 0;
    for (int i = 0; i < Rank; ++i)
      offset += index[i] * view.stride[i];
    const u32 bytes = item_bytes(view);
    DEBUG_PRINT_ROLLED
    for (u32 i = 0; i < bytes; ++i)
      static_cast<u8*>(item)[i] = static_cast<const u8*>(view.address)[(offset * bytes) + i];
  }
};

// One dump, apart from its values.
struct request {
  site where;
  moment when;
  u32 line;
  u32 step; // see visit::step
  record_kind kind;
  u8 argument;
  u8 arguments;
  bool unwritten = false; // the storage may not have been written yet
  u16 cautions = 0;
  bool leaves_views = false; // among a struct's fields, to the kernels around this one
};

// The texts of a record, by text_slot, and the storage of those that are computed.
template <class View> struct record_texts {
  using notation = typename View::notation_type;
  static constexpr bool has_notation = !is_same<notation, none>;
  struct no_values {
    DEBUG_PRINT_FN explicit no_values(const none& /*notation*/) {}
  };

  conditional<has_notation, packed_values<notation>, no_values> values;
  text slots[text_slots] = {};

  template <class Options>
  DEBUG_PRINT_FN record_texts(const request& r, [[maybe_unused]] const Options& options,
                              const View& view)
      : values(view.notation) {
    slots[site_text] = r.where.name_and_file;
    if constexpr (has_option<Options, title_tag>)
      slots[title_text] = options.title();
    if constexpr (items<View>::composite)
      slots[element_schema] = schema_of<typename items<View>::element>();
    if constexpr (has_option<Options, beside_option> && !has_notation) {
      slots[layout_schema] = options.names;
      slots[layout_values] = options.values;
    }
    if constexpr (has_notation) {
      slots[layout_schema] = schema_of<notation>();
      slots[layout_values] = {reinterpret_cast<const char*>(values.bytes), values_size<notation>};
    }
  }
  record_texts(const record_texts&) = delete;
  record_texts& operator=(const record_texts&) = delete;
};

template <class Options> DEBUG_PRINT_FN void start_header(record_header& header, const request& r) {
  header.kind = r.kind;
  header.when = r.when;
  header.line = r.line;
  header.site = r.where.id;
  header.step = r.step;
  header.argument = r.argument;
  header.arguments = r.arguments;
  header.cautions = r.cautions;
  header.flags |= r.unwritten ? may_be_unwritten : 0;
  if constexpr (has_option<Options, prefix>)
    header.flags |= title_is_prefix;
}

} // namespace debug_print::detail

#endif

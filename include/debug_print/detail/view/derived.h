// debug_print::mask and debug_print::scales. In a kernel they wrap a view in one whose items are wide.
// Host code hands them to the runtime instead, which can also apply them to device memory.
#ifndef DEBUG_PRINT_DETAIL_VIEW_DERIVED_H
#define DEBUG_PRINT_DETAIL_VIEW_DERIVED_H

#include "../derive/scale_map.h"
#include "../derive/wide_item.h"
#include "nested.h"

namespace debug_print::detail {

template <class Get, class Axes, class = void> inline constexpr bool takes_indices = false;
template <class Get, int... Axes>
inline constexpr bool takes_indices<Get, indices<Axes...>,
                                    void_t<decltype(static_cast<bool>(declval<const Get&>()()(
                                        (static_cast<void>(Axes), index_t{})...)))>> = true;

DEBUG_PRINT_ANY_SIDE
template <class Get, int... Axes>
DEBUG_PRINT_FN bool mask_holds(const Get& get_mask, const i64* index, indices<Axes...> /*axes*/) {
  return static_cast<bool>(get_mask()(index_t{index[Axes]}...));
}

template <class Scales> using scales_object = bare<decltype(declval<const Scales&>().get_scales())>;

template <class Scales>
inline constexpr bool scales_are_bare =
    is_pointer<scales_object<Scales>> || wraps_pointer<scales_object<Scales>>;

// The options by which the scales are viewed, as if they were annotated themselves.
template <class Scales> DEBUG_PRINT_FN constexpr auto options_of_scales() {
  constexpr bool is_typed = Scales::scale_type != dtype::composite;
  if constexpr (scales_are_bare<Scales> && is_typed)
    return options(shape(scale_map::unbounded), read_as<Scales::scale_type>{});
  else if constexpr (scales_are_bare<Scales>)
    return options(shape(scale_map::unbounded));
  else if constexpr (is_typed)
    return options(read_as<Scales::scale_type>{});
  else
    return options();
}

template <class Scales>
using stored_scales =
    stored_view_type<scales_object<Scales>, decltype(options_of_scales<Scales>())>;

// `object` is what scales.get_scales() gave, and must outlive the view.
template <class Scales, class T>
DEBUG_PRINT_FN auto view_scales([[maybe_unused]] const Scales& scales, const T& object) {
  auto view = stored_view(object, options_of_scales<Scales>());
  if constexpr (scales_are_bare<Scales>) {
    return scales.first != nullptr ? view.at(scales.first) : view;
  } else if constexpr (Scales::is_interleaved) {
    auto flat =
        strided<typename decltype(view)::element_type>(view.address, dims<1>(count_of(view.shape)));
    flat.status = is_row_major(view) ? view.status : view_status::unfit_scales;
    return flat;
  } else {
    return view;
  }
}

template <class Read> using repeats_of = decltype(declval<const Read&>().repeats());

template <class Scales, class View>
DEBUG_PRINT_FN scale_map map_scales(const Scales& scales, [[maybe_unused]] const View& view,
                                    int rank) {
  scale_map map{scales.run, 1, rank, View::rank, Scales::is_interleaved};
  if constexpr (supports<typename View::read_type, repeats_of>)
    map.repeat = view.read.repeats();
  return map;
}

// An annotated pointer is dumped where it first pointed, so its scales are too.
DEBUG_PRINT_ANY_SIDE
template <class Options>
DEBUG_PRINT_FN constexpr decltype(auto) pin_scales(const Options& given,
                                                   [[maybe_unused]] bool is_set) {
  if constexpr (has_option<Options, scales_tag>) {
    Options pinned = given;
    if constexpr (is_pointer<scales_object<Options>>)
      if (is_set && !at_compile_time())
        pinned.first = untyped(given.get_scales());
    return pinned;
  } else {
    return given;
  }
}

template <class Notation> struct wide_notation {
  item_parts parts;
  Notation own;
};

template <class Notation> struct composite_traits<wide_notation<Notation>> : describable {
  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) {
    static_assert(schema_wide == '\x05' && sizeof(item_parts) == sizeof(dims<2>));
    out.text("\x05");
    out.part([](const auto& notation) { return bit_copy<dims<2>>(notation.parts); });
    if constexpr (!is_same<Notation, none>)
      out.part([](const auto& notation) { return notation.own; });
  }
};

// `Mask` and `Scales` are those options, or `none`.
template <class View, class Mask, class Scales> struct derived_reader {
  using values_type = View;
  static constexpr bool has_mask = !is_same<Mask, none>;
  static constexpr bool has_scales = !is_same<Scales, none>;
  View values;
  Mask mask;
  Scales scales;

  DEBUG_PRINT_FN static constexpr item_parts parts(u64 run) {
    if constexpr (has_scales)
      return {
          run, items<View>::traits::type, items<stored_scales<Scales>>::traits::type, has_mask, {}};
    else
      return {0, {}, {}, true, {}};
  }

  DEBUG_PRINT_FN bool holds([[maybe_unused]] const i64* index) const {
    if constexpr (has_mask)
      return mask_holds(mask.get_mask, index, indices_to<items<View>::rank>{});
    else
      return true;
  }

  // Calls use(view, map) with the scales' view.
  DEBUG_PRINT_ANY_SIDE
  template <class Use> DEBUG_PRINT_FN auto with_scales(const Use& use) const {
    const auto& object = scales.get_scales();
    const auto view = view_scales(scales, object);
    return use(view, map_scales(scales, view, View::rank));
  }
};

template <class Read> using values_of_reader = typename Read::values_type;
template <class View>
inline constexpr bool is_derived = supports<typename View::read_type, values_of_reader>;
template <class Read> using scales_of_reader = enable_if<Read::has_scales>;
template <class View>
inline constexpr bool is_scaled = supports<typename View::read_type, scales_of_reader>;

template <class Element, int Rank, class View, class Mask, class Scales, class Notation>
struct items<tensor_view<Element, Rank, derived_reader<View, Mask, Scales>, Notation>>
    : items<View> {
  using reader = derived_reader<View, Mask, Scales>;
  using view_type = tensor_view<Element, Rank, reader, Notation>;
  using inner = items<View>;
  static constexpr bool strided = false;
  static constexpr bool verbatim = false;

  DEBUG_PRINT_FN static constexpr u32 max_item_bytes() {
    return reader::parts(1).item_bytes(inner::max_item_bytes());
  }

  DEBUG_PRINT_FN static void describe(const view_type& view, record_header& header, axis* axes) {
    inner::describe(view.read.values, header, axes);
    header.status = view.status;
    header.item_bytes = max_item_bytes();
    if constexpr (reader::has_scales)
      header.type = dtype::f32;
  }

  DEBUG_PRINT_FN static item_place locate(const view_type& view, const i64* index) {
    return view.read.holds(index) ? inner::locate(view.read.values, index)
                                  : item_place{reinterpret_cast<u64>(view.address), 1, 0};
  }

  // Calls use(scales, index) with the scales' view, and the index in it of an element's scale.
  DEBUG_PRINT_ANY_SIDE
  template <class Use>
  DEBUG_PRINT_FN static auto with_scale_of(const view_type& view, const i64* index,
                                           const Use& use) {
    return view.read.with_scales([&](const auto& scales, const scale_map& map) {
      i64 scale_index[Rank];
      map.find(view.shape.values, index, scale_index);
      return use(scales, scale_index);
    });
  }

  // It has no bytes if the scale is not read, or has no address.
  DEBUG_PRINT_FN static item_place locate_scale(const view_type& view, const i64* index) {
    return with_scale_of(view, index, [&](const auto& scales, const i64* at) {
      return (scales.flags & has_address) != 0 && view.read.holds(index)
                 ? items<bare<decltype(scales)>>::locate(scales, at)
                 : item_place{0, 0, 0};
    });
  }

  // A masked element is not read, since it need not exist.
  DEBUG_PRINT_FN static void read(const view_type& view, const i64* index, void* item) {
    const View& values = view.read.values;
    __builtin_memset(item, 0, max_item_bytes());
    if (!view.read.holds(index)) {
      static_cast<u8*>(item)[reader::has_scales ? sizeof(float) : inner::item_bytes(values)] = 1;
    } else if constexpr (reader::has_scales) {
      u64 code = 0;
      inner::read(values, index, &code);
      const u64 scale = with_scale_of(view, index, [](const auto& scales, const i64* at) {
        u64 bits = 0;
        items<bare<decltype(scales)>>::read(scales, at, &bits);
        return bits;
      });
      constexpr item_parts parts = reader::parts(1);
      const quad all = parts.scaled(code, scale);
      __builtin_memcpy(item, &all, max_item_bytes());
    } else {
      inner::read(values, index, item);
    }
  }
};

template <class Get> DEBUG_PRINT_FN mask_option<Get> mask_in(const mask_option<Get>* all) {
  return *all;
}
DEBUG_PRINT_FN none mask_in(const void* /*all*/) { return {}; }

template <class Get, i64 Run, dtype Type, bool Interleaved>
DEBUG_PRINT_FN auto scales_in(const scales_option<Get, Run, Type, Interleaved>* all) {
  return *all;
}
DEBUG_PRINT_FN none scales_in(const void* /*all*/) { return {}; }

template <class View, class Mask, class Scales>
DEBUG_PRINT_FN auto derived_view(const View& values, const Mask& mask, const Scales& scales) {
  using reader = derived_reader<View, Mask, Scales>;
  auto view = with_reader(values, reader{values, mask, scales});
  view.flags = values.flags;
  u64 run = 0;
  if constexpr (reader::has_scales) {
    run = static_cast<u64>(larger<index_t>(scales.run, 1));
    const view_status status = view.read.with_scales([&](const auto& own, const scale_map& map) {
      if (own.status != view_status::ok || !map.fits(values.shape.values, own.shape.values))
        return view_status::unfit_scales;
      const bool is_null = (own.flags & has_address) != 0 && own.address == nullptr;
      return is_null && count_of(values.shape) != 0 ? view_status::unread_scales : view_status::ok;
    });
    view.status = values.status == view_status::ok ? status : values.status;
  }
  return view.with_notation(
      wide_notation<typename View::notation_type>{reader::parts(run), values.notation});
}

// What a kernel sends of an object.
template <class T, class Options>
DEBUG_PRINT_FN auto sent_view(const T& object, const Options& options) {
  // A record with no value, such as a mark, has rank 0.
  if constexpr (derives_items<Options> && items<decltype(view_of(object, options))>::rank != 0)
    return derived_view(view_of(object, options), mask_in(&options), scales_in(&options));
  else
    return view_of(object, options);
}

} // namespace debug_print::detail

#endif

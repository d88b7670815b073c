// Tensors that are spread over the registers of a group of threads, and where each value belongs.
//
// A placer is called with a thread and the row-major position of one of its values, and gives that
// value's index in the tensor. The threads count from the start of their group, whose size is the
// dump's own, brought within the placer's `narrowest` and `widest`.
#ifndef DEBUG_PRINT_DETAIL_VIEW_FRAGMENTS_H
#define DEBUG_PRINT_DETAIL_VIEW_FRAGMENTS_H

#include "nested.h"

namespace debug_print::detail {

// The operands of mma.sync and wgmma, as the PTX manual lays them out.
template <fragment_kind Kind, int Bits> struct instruction_placer {
  static constexpr bool is_wide = Kind == fragment_kind::wgmma_a || Kind == fragment_kind::wgmma_d;
  static constexpr bool accumulates =
      Kind == fragment_kind::mma_c || Kind == fragment_kind::wgmma_d;
  static constexpr u32 narrowest = is_wide ? 128 : 32;
  static constexpr u32 widest = narrowest;
  // The neighbours that a thread holds: a register's worth of an operand, or a pair of sums.
  static constexpr int run = accumulates ? 2 : larger(1, 32 / Bits);

  DEBUG_PRINT_FN static constexpr bool fits(i64 values) {
    const i64 runs = values / run;
    if (values % run != 0 || (accumulates ? Bits < 16 : 32 % Bits != 0 && Bits != 64))
      return false;
    switch (Kind) {
    case fragment_kind::mma_a:
      return runs == 1 || runs == 2 || runs == 4 || (runs == 8 && Bits == 64);
    case fragment_kind::mma_b:
      return runs == 1 || runs == 2 || (runs == 4 && Bits == 64);
    case fragment_kind::mma_c:
      return runs == 1 || runs == 2;
    case fragment_kind::wgmma_a:
      return runs == 4 && Bits != 64;
    default:
      return runs % 2 == 0 && runs >= 2 && runs <= 64 && Bits != 64;
    }
  }

  DEBUG_PRINT_FN dims<2> operator()(int thread, int value) const {
    const int across = (thread % 4 * run) + (value % run);
    const int runs = value / run;
    if constexpr (Kind == fragment_kind::mma_b)
      return dims<2>((runs * 4 * run) + across, thread / 4);
    else
      return dims<2>((thread / 32 * 16) + (thread % 32 / 4) + (runs % 2 * 8),
                     (runs / 2 * 4 * run) + across);
  }
};

template <class T> using traits_place = decltype(tensor_traits<bare<T>>::place(0, 0));
template <class T> using traits_reach = decltype(tensor_traits<bare<T>>::placed_up_to);

template <class T> DEBUG_PRINT_FN constexpr gather_scope widest_placed() {
  if constexpr (supports<T, traits_reach>)
    return tensor_traits<T>::placed_up_to;
  else
    return tensor_traits<T>::gathered;
}

template <class T> struct traits_placer {
  static constexpr u32 narrowest = threads_in(tensor_traits<T>::gathered);
  static constexpr u32 widest = threads_in(widest_placed<T>());

  DEBUG_PRINT_ANY_SIDE
  DEBUG_PRINT_FN auto operator()(int thread, int value) const {
    return tensor_traits<T>::place(thread, value);
  }
};

// All that one thread needs to say where its values belong. It holds `outer` fragments of `each`
// values, and their axes come first.
template <class Placer, int OuterRank> struct placement {
  Placer placer;
  dims<OuterRank> outer;
  int each;
};

// That, as a tensor with a row of coordinates for each value. Where the dump gathers several of the
// placer's groups, the first coordinate is the group.
template <class Placer, int OuterRank, u32 Gathered> struct coordinate_reader {
  static constexpr u32 group = smaller(larger(Gathered, Placer::narrowest), Placer::widest);
  static constexpr int group_rank = Gathered > group ? 1 : 0;
  static constexpr int own_rank = sizeof(decltype(declval<Placer>()(0, 0))) / sizeof(index_t);
  placement<Placer, OuterRank> all;
  u32 thread; // in its block

  DEBUG_PRINT_FN int operator()(const dims<2>& index) const {
    const auto value = static_cast<int>(index[0]);
    const int axis = static_cast<int>(index[1]) - group_rank;
    const auto own = all.placer(static_cast<int>(thread % group), value % all.each);
    if (own[0] < 0)
      return no_place;
    if (axis < 0)
      return static_cast<int>(thread % Gathered / group);
    if (axis < OuterRank)
      return static_cast<int>(index_at(all.outer, static_cast<u64>(value / all.each))[axis]);
    return static_cast<int>(own[axis - OuterRank]);
  }
};

template <u32 Gathered, class Placer, int OuterRank>
DEBUG_PRINT_FN auto coordinates_of(const placement<Placer, OuterRank>& all, u32 thread) {
  return coordinate_reader<Placer, OuterRank, Gathered>{all, thread};
}

template <class T> using lanes_of_element = element_traits<bare<typename flattened<T>::type>>;

// How debug_print::fragment reads a T.
template <class T, class Options> struct raw_fragment {
  using view_type = stored_view_type<T, Options>;
  using element = element_traits<bare<typename view_type::element_type>>;
  using placer = instruction_placer<Options::kind, element::leaf_bits>;
  static constexpr bool is_shaped = has_option<Options, shape_tag>;

  // Of the array, under its first `rank` axes.
  DEBUG_PRINT_FN static constexpr i64 values_under(int rank) {
    dims<flattened<T>::rank> extents;
    flattened<T>::extents(extents.values);
    i64 values = sizeof(T) * 8 / element::leaf_bits;
    for (int axis = 0; axis < rank; ++axis)
      values /= extents[axis];
    return values;
  }

  // The last axis is one instruction's, and a vector of several registers counts as an axis. A wgmma's
  // sums are often declared in blocks of 8 or 16 columns, which are then one axis further out.
  DEBUG_PRINT_FN static constexpr int count_outer_axes() {
    if constexpr (is_shaped) {
      return Options::rank - 1;
    } else {
      const bool is_vector =
          lanes_of_element<T>::rank != 0 && sizeof(typename flattened<T>::type) > 4;
      const int rank = larger(flattened<T>::rank - (is_vector ? 0 : 1), 0);
      const bool is_in_blocks = Options::kind == fragment_kind::wgmma_d && values_under(rank) <= 8;
      return larger(rank - (is_in_blocks ? 1 : 0), 0);
    }
  }
  static constexpr int outer_rank = count_outer_axes();

  DEBUG_PRINT_FN static auto place([[maybe_unused]] const Options& options) {
    placement<placer, outer_rank> all{};
    dims<is_shaped ? outer_rank + 1 : flattened<T>::rank> extents;
    if constexpr (is_shaped) {
      extents = options.shape;
      all.each = static_cast<int>(smaller<i64>(extents[outer_rank], 4096) * element::leaves);
    } else {
      flattened<T>::extents(extents.values);
      all.each = static_cast<int>(values_under(outer_rank));
    }
    for (int axis = 0; axis < outer_rank; ++axis)
      all.outer[axis] = extents[axis];
    return all;
  }
};

template <class T, class Options>
inline constexpr bool has_placement =
    has_option<Options, fragment_tag> ||
    (supports<typename flattened<T>::type, traits_place> && !has_option<Options, shape_tag> &&
     !has_option<Options, dtype_tag>);

// It looks at no element, so that the object can stay in registers.
template <class T, class Options>
DEBUG_PRINT_FN auto placement_of([[maybe_unused]] const T& object,
                                 [[maybe_unused]] const Options& options) {
  if constexpr (has_option<Options, fragment_tag>) {
    return raw_fragment<T, Options>::place(options);
  } else {
    using part = bare<typename flattened<T>::type>;
    const auto first =
        natural_view(*static_cast<const part*>(untyped(__builtin_addressof(object))));
    placement<traits_placer<part>, flattened<T>::rank> all{};
    flattened<T>::extents(all.outer.values);
    all.each =
        static_cast<int>(count_of(first.shape) * items<bare<decltype(first)>>::traits::leaves);
    return all;
  }
}

} // namespace debug_print::detail

template <class Placer, int OuterRank, debug_print::detail::u32 Gathered>
struct debug_print::tensor_traits<
    debug_print::detail::coordinate_reader<Placer, OuterRank, Gathered>> {
  using reader = detail::coordinate_reader<Placer, OuterRank, Gathered>;
  DEBUG_PRINT_FN static auto view(const reader& read) {
    return indexed<int>(dims(detail::count_of(read.all.outer) * detail::larger(read.all.each, 0),
                             reader::group_rank + OuterRank + reader::own_rank),
                        read);
  }
};

#endif

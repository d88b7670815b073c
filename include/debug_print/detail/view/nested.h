// A type that has traits, inside an array or a struct. Its own fields are storage, in whatever
// order, and must not pass for its values.
#ifndef DEBUG_PRINT_DETAIL_VIEW_NESTED_H
#define DEBUG_PRINT_DETAIL_VIEW_NESTED_H

#include "items.h"

namespace debug_print::detail {

// A fragment type knows its own gather. One that has no place() may give a tensor of coordinates.
template <class T> using traits_gather = decltype(tensor_traits<bare<T>>::gathered);
template <class T> using traits_coords = decltype(tensor_traits<bare<T>>::coordinates());

template <class T> DEBUG_PRINT_FN constexpr storage storage_of() {
  if constexpr (supports<T, traits_storage>)
    return tensor_traits<bare<T>>::kept;
  else
    return has_traits<T> || is_dynamic<T> ? storage::elsewhere : storage::embedded;
}

// An array of tensors is one tensor, with the array's axes first.
template <class Array> struct stack_reader {
  using part = bare<typename flattened<Array>::type>;
  static constexpr int outer_rank = flattened<Array>::rank;
  static constexpr bool is_scattered = storage_of<part>() == storage::elsewhere;
  const part* parts;
  bool borrows_several; // buffers, each of which may be freed by itself

  DEBUG_PRINT_FN auto view_at(const i64* index) const {
    dims<outer_rank> extents;
    flattened<Array>::extents(extents.values);
    i64 position = 0;
    DEBUG_PRINT_UNROLLED
    for (int axis = 0; axis < outer_rank; ++axis)
      position = (position * extents[axis]) + index[axis];
    return natural_view(parts[position]);
  }
};

template <class Element, int Rank, class Array>
struct items<tensor_view<Element, Rank, stack_reader<Array>>>
    : items<natural_view_type<typename stack_reader<Array>::part>> {
  using view_type = tensor_view<Element, Rank, stack_reader<Array>>;
  using inner = items<natural_view_type<typename stack_reader<Array>::part>>;
  static constexpr int outer_rank = stack_reader<Array>::outer_rank;
  static constexpr int rank = outer_rank + inner::rank;
  static constexpr bool strided = false;
  static constexpr bool verbatim = false;
  static_assert(rank <= max_rank, "debug_print prints at most 12 axes, vector lanes included");

  DEBUG_PRINT_FN static int leaf_bits(const view_type& view) {
    return inner::leaf_bits(natural_view(*view.read.parts));
  }

  DEBUG_PRINT_FN static void describe(const view_type& view, record_header& header, axis* axes) {
    inner::describe(natural_view(*view.read.parts), header, axes + outer_rank);
    header.status = view.status;
    header.flags = static_cast<u8>((header.flags & ~(has_address | has_stride)) | view.flags);
    header.address = reinterpret_cast<u64>(view.address);
    header.rank = rank;
    DEBUG_PRINT_UNROLLED
    for (int i = 0; i < outer_rank; ++i) {
      axes[i].extent = view.shape[i];
      axes[i].stride = 0;
    }
  }

  DEBUG_PRINT_FN static item_place locate(const view_type& view, const i64* index) {
    return inner::locate(view.read.view_at(index), index + outer_rank);
  }

  DEBUG_PRINT_FN static void read(const view_type& view, const i64* index, void* item) {
    inner::read(view.read.view_at(index), index + outer_rank, item);
  }
};

// Why a tensor cannot stand beside the first in one record, if it cannot.
template <class View> DEBUG_PRINT_FN view_status beside(const View& first, const View& other) {
  if (other.status != view_status::ok)
    return other.status;
  bool is_alike = items<View>::type(first) == items<View>::type(other);
  for (int axis = 0; axis < View::rank; ++axis)
    is_alike = is_alike && first.shape[axis] == other.shape[axis];
  if (!is_alike)
    return view_status::uneven_tensors;
  return (other.flags & has_address) != 0 && other.address == nullptr && count_of(other.shape) != 0
             ? view_status::null
             : view_status::ok;
}

template <class Array> DEBUG_PRINT_FN auto view_stack(const Array& array) {
  using reader = stack_reader<Array>;
  const auto* parts =
      static_cast<const typename reader::part*>(untyped(__builtin_addressof(array)));
  const auto first = natural_view(*parts);
  using part_view = bare<decltype(first)>;
  dims<reader::outer_rank + part_view::rank> shape;
  flattened<Array>::extents(shape.values);
  for (int axis = 0; axis < part_view::rank; ++axis)
    shape[reader::outer_rank + axis] = first.shape[axis];

  auto view = indexed<typename part_view::element_type>(shape, reader{parts, false});
  DEBUG_PRINT_ROLLED
  for (i64 i = 0; i < flattened<Array>::count && view.status == view_status::ok; ++i)
    view.status = beside(first, natural_view(parts[i]));
  if constexpr (!reader::is_scattered) {
    return view.at(parts);
  } else {
    view.read.borrows_several =
        __is_trivially_copyable(typename reader::part) && flattened<Array>::count > 1 &&
        (first.flags & has_address) != 0 &&
        reinterpret_cast<u64>(first.address) - reinterpret_cast<u64>(parts) >= sizeof array;
    return (first.flags & has_address) != 0 ? view.at(first.address) : view;
  }
}

template <class Part, class = void> struct stack_gather {};
template <class Part> struct stack_gather<Part, void_t<traits_gather<Part>>> {
  static constexpr gather_scope gathered = tensor_traits<Part>::gathered;
};

// As a field, a tensor that holds its elements has its extents and then its values, in room for as
// many as its size allows. A tensor that does not fit has a first extent that is negative.
template <class Leaf, i64 Count> struct leaf_buffer {
  u8 bytes[Count * facts_of(Leaf::type).bytes()];
};
template <class Leaf, i64 Count>
struct element_traits<leaf_buffer<Leaf, Count>>
    : nest<packed<Leaf::type, 8 * facts_of(Leaf::type).bytes()>, Count> {};

template <class T> struct field_reader {
  using view_type = natural_view_type<T>;
  using source = items<view_type>;
  static constexpr int rank = source::rank;
  static constexpr i64 capacity =
      larger<i64>(1, sizeof(T) * 8 / facts_of(source::traits::type).bits);

  DEBUG_PRINT_FN static dims<rank + 1> extents(const T& tensor) {
    record_header header{};
    axis axes[rank + 1];
    source::describe(natural_view(tensor), header, axes);
    dims<rank + 1> result;
    double count = 1;
    bool is_read = header.status == view_status::ok;
    for (int i = 0; i < rank; ++i) {
      result[i + 1] = axes[i].extent;
      count *= static_cast<double>(axes[i].extent);
      is_read = is_read && axes[i].extent >= 0;
    }
    // A struct may be dumped before all its fields are set.
    if ((header.flags & has_address) != 0 && count != 0)
      is_read = is_read && header.address - reinterpret_cast<u64>(&tensor) < sizeof(T);
    result[0] = is_read && count <= capacity ? 1 : -1;
    return result;
  }

  DEBUG_PRINT_FN static auto values(const T& tensor) {
    leaf_buffer<typename source::traits::leaf_type, capacity> result{};
    const dims<rank + 1> shape = extents(tensor);
    const view_type view = natural_view(tensor);
    DEBUG_PRINT_ROLLED
    for (u64 i = 0; i < count_of(shape); ++i)
      source::read(view, index_at(shape, i).values + 1,
                   result.bytes + (i * source::max_item_bytes()));
    return result;
  }
};

template <class T> using traits_own_record = enable_if<tensor_traits<T>::own_record>;
template <class T> using traits_holding = enable_if<tensor_traits<T>::kept != storage::elsewhere>;

template <class T> DEBUG_PRINT_FN constexpr bool fits_in_a_field() {
  using view_type = natural_view_type<T>;
  return sizeof(T) <= max_field_bytes && !supports<T, traits_gather> &&
         !supports<T, traits_own_record> &&
         !is_same<typename view_type::read_type, typed_at_run_time> &&
         is_element<typename view_type::element_type>;
}

template <class T>
struct tensor_field<
    T, enable_if<(supports<T, traits_holding> || supports<T, traits_own_record>) && nests<T>>>
    : describable {
  static constexpr bool is_apart = !fits_in_a_field<T>();

  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) {
    if constexpr (is_apart) {
      out.text("<tensor>");
    } else {
      out.text("#");
      out.part([](const auto& tensor) { return field_reader<T>::extents(tensor); });
      out.part([](const auto& tensor) { return field_reader<T>::values(tensor); });
    }
  }
};

} // namespace debug_print::detail

namespace debug_print {

template <class T>
struct tensor_traits<T, only_if<detail::is_stack<T>>>
    : detail::stack_gather<typename detail::stack_reader<T>::part> {
  static constexpr bool own_record =
      detail::supports<typename detail::stack_reader<T>::part, detail::traits_own_record>;
  static constexpr bool nests_in_kernels = true;
  static constexpr storage kept = detail::storage_of<typename detail::stack_reader<T>::part>();
  DEBUG_PRINT_FN static auto view(const T& array) { return detail::view_stack(array); }
};

} // namespace debug_print

#endif

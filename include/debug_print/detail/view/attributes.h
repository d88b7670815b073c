// What an annotation says about a dump. The plugin writes options(shape(m, n), title("x"), ...);
// each part is a base class, so an option that was not given costs nothing.
#ifndef DEBUG_PRINT_DETAIL_VIEW_ATTRIBUTES_H
#define DEBUG_PRINT_DETAIL_VIEW_ATTRIBUTES_H

#include "../../tensor_traits.h"
#include "../abi/host_calls.h"
#include "../derive/blocks.h"

namespace debug_print::detail {

template <class... Parts> struct option_set : Parts... {};

template <class... Parts> DEBUG_PRINT_FN constexpr auto options(const Parts&... parts) {
  return option_set<Parts...>{parts...};
}

template <class Options, class Tag> inline constexpr bool has_option = __is_base_of(Tag, Options);

// Options with no value.
struct local {};   // the subject is a variable of the function itself
struct prefix {};  // the title serves several values
struct lenient {}; // an argument of a logged call: nothing about it is an error or a warning
struct warn_in_device_pass {}; // the host pass, which gives warnings, may not see this site

struct title_tag {};

struct literal_title : title_tag {
  text words;
  DEBUG_PRINT_FN constexpr text title() const { return words; }
};

template <__SIZE_TYPE__ N> DEBUG_PRINT_FN constexpr literal_title title(const char (&literal)[N]) {
  return {{}, {literal, N - 1}};
}

// A title that is computed at run time may not outlive its declaration, so it is copied.
struct copied_title : title_tag {
  static constexpr u32 capacity = 252;
  char words[capacity];
  u32 size;
  DEBUG_PRINT_FN constexpr text title() const { return {words, size}; }
};

DEBUG_PRINT_FN constexpr copied_title copy_title(const char* words, u64 limit) {
  copied_title result{};
  for (; words != nullptr && result.size < limit && words[result.size] != '\0'; ++result.size) {
    if (result.size == copied_title::capacity) {
      for (u32 i = 1; i <= 3; ++i)
        result.words[result.size - i] = '.';
      break;
    }
    result.words[result.size] = words[result.size];
  }
  return result;
}

template <class T> using as_characters = decltype(copy_title(declval<const T&>(), 0));
template <class T> using string_traits = typename bare<T>::traits_type::char_type;
template <class T>
inline constexpr bool is_string = supports<T, string_traits> || is_same<pointee_of<T>, const char>;

DEBUG_PRINT_ANY_SIDE
template <class T> DEBUG_PRINT_FN constexpr copied_title computed_title(const T& words) {
  static_assert(supports<T, string_traits> || supports<T, as_characters>,
                "here debug_print takes only a title; to dump expressions, end the attribute with "
                "a semicolon");
  if constexpr (supports<T, string_traits>)
    return copy_title(words.data(), words.size());
  else if constexpr (supports<T, as_characters>)
    return copy_title(words, ~u64{0});
  else
    return {};
}

// See schema_beside.
struct beside_option {
  text names;
  text values;
};

struct shape_tag {};
template <int Rank> struct shape_option : shape_tag {
  static constexpr int rank = Rank;
  dims<Rank> shape;
};
// By value, since a reference to a constexpr variable needs a capture, or a copy on the device.
template <class... T> DEBUG_PRINT_FN constexpr auto shape(T... extents) {
  return shape_option<sizeof...(T)>{{}, dims<sizeof...(T)>(extents...)};
}

// Of a variable-length array, whose type no template can take.
DEBUG_PRINT_FN constexpr u64 extent_from_sizes(u64 array, u64 element) {
  return element == 0 ? 0 : array / element;
}

struct stride_tag {};
template <int Rank> struct stride_option : stride_tag {
  static constexpr int strides = Rank;
  dims<Rank> stride;
};
template <class... T> DEBUG_PRINT_FN constexpr auto stride(T... steps) {
  return stride_option<sizeof...(T)>{{}, dims<sizeof...(T)>(steps...)};
}

using debug_print::dtype;
struct dtype_tag {};
template <dtype Type> struct read_as : dtype_tag {
  static constexpr dtype type = Type;
};

// For storage that is read as a composite.
struct composite_tag {};
template <class Element> struct read_composite : dtype_tag, composite_tag {
  using composite_type = Element;
};

struct read_as_mbarrier : read_composite<mbarrier_word> {};

// For a `Declared` that the scope hands to an mbarrier's instruction. It may be wider storage than the
// barrier, or a type that is known to be one.
struct read_as_declared {};
template <class Declared> DEBUG_PRINT_FN constexpr auto mbarrier_if_words() {
  using held = conditional<is_pointer<Declared>, pointee_of<Declared>, Declared>;
  return conditional<holds_words<held>(), read_as_mbarrier, read_as_declared>{};
}

enum class fragment_kind : u8 { mma_a, mma_b, mma_c, wgmma_a, wgmma_d };
struct fragment_tag {};
template <fragment_kind Kind> struct fragment_of : fragment_tag {
  static constexpr fragment_kind kind = Kind;
};

// To all that does not know of blocks, they are bytes.
using debug_print::block_format;
struct blocks_tag {};
template <block_format Format> struct read_blocks : read_as<dtype::u8>, blocks_tag {
  static constexpr block_format format = Format;
};

struct mask_tag {};
template <class Get> struct mask_option : mask_tag {
  Get get_mask;
};
template <class Get> DEBUG_PRINT_FN constexpr auto mask(const Get& get) {
  return mask_option<Get>{{}, get};
}

// `Run` is zero unless it was given as a literal, and `Type` is dtype::composite unless it was given.
struct scales_tag {};
template <class Get, i64 Run, dtype Type, bool Interleaved> struct scales_option : scales_tag {
  static constexpr i64 literal_run = Run;
  static constexpr dtype scale_type = Type;
  static constexpr bool is_interleaved = Interleaved;
  Get get_scales;
  index_t run;
  const void* first; // stands for a pointer's value, unless null
};
template <i64 Run, dtype Type, bool Interleaved, class Get, class Count>
DEBUG_PRINT_FN constexpr auto scales(const Get& get, Count run) {
  return scales_option<Get, Run, Type, Interleaved>{{}, get, static_cast<index_t>(run), nullptr};
}

template <class Options>
inline constexpr bool derives_items =
    has_option<Options, mask_tag> || has_option<Options, scales_tag>;

struct swizzle_tag {};
template <i64 Bytes> struct swizzle : swizzle_tag {
  static constexpr i64 swizzle_bytes = Bytes;
};

// Gives a lambda that is written in the annotation itself.
template <class Lambda> struct held_lambda {
  Lambda held;
  DEBUG_PRINT_FN constexpr const Lambda& operator()() const { return held; }
};
template <class Lambda> DEBUG_PRINT_FN constexpr auto holding(const Lambda& lambda) {
  return held_lambda<Lambda>{lambda};
}

// Holds a function that gives the user's, so that no pointer to a function has to be kept.
struct layout_tag {};
template <class Get> struct layout_option : layout_tag {
  Get get_layout;
};
template <class Get> DEBUG_PRINT_FN constexpr auto layout(const Get& get) {
  return layout_option<Get>{{}, get};
}

struct when_tag {};
template <class Condition> struct when_option : when_tag {
  Condition condition;
};
template <class Condition> DEBUG_PRINT_FN constexpr auto when(const Condition& condition) {
  return when_option<Condition>{{}, condition};
}

// For a statement, whose condition guards the whole dump.
struct chosen : when_tag {
  DEBUG_PRINT_FN static constexpr bool condition() { return true; }
};

struct stream_option {
  CUstream_st* handle;
};
DEBUG_PRINT_FN constexpr stream_option stream(CUstream_st* handle) { return {handle}; }

struct gather_tag {};
template <gather_scope Scope> struct gather : gather_tag {
  static constexpr gather_scope scope = Scope;
};

// Holds a function that gives the coordinates, since they may be filled in after the annotation.
struct coords_tag {};
template <class Get> struct coords_option : coords_tag {
  Get coordinates;
};
template <class Get> DEBUG_PRINT_FN constexpr auto coords(const Get& get) {
  return coords_option<Get>{{}, get};
}

// What that function returns: a tensor of coordinates, or those of a single value.
template <class T> DEBUG_PRINT_FN constexpr const T& coordinates(T& tensor) { return tensor; }
template <class T> DEBUG_PRINT_FN constexpr T coordinates(const T&& tensor) { return tensor; }
template <class A, class B, class... Rest>
DEBUG_PRINT_FN constexpr auto coordinates(A a, B b, Rest... rest) {
  return dims<2 + sizeof...(Rest)>(a, b, rest...);
}

template <int Rank> struct element_traits<dims<Rank>> : nest<index_t, Rank> {};

} // namespace debug_print::detail

#endif

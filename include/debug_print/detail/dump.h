// One dump of one object, on whichever side the code runs, and the statement form built on it.
#ifndef DEBUG_PRINT_DETAIL_DUMP_H
#define DEBUG_PRINT_DETAIL_DUMP_H

#include "host_dump.h"
#ifdef DEBUG_PRINT_CUDA
#include "device_dump.h"
#endif

namespace debug_print::detail {

template <class T> DEBUG_PRINT_FN constexpr storage storage_of() {
  if constexpr (supports<T, traits_storage>)
    return tensor_traits<bare<T>>::kept;
  else
    return has_traits<T> || is_dynamic<T> ? storage::elsewhere : storage::embedded;
}

// Whether the view shows the object's own bytes.
template <class T, class Options>
inline constexpr bool shows_itself =
    storage_of<T>() != storage::elsewhere && !(is_pointer<T> && has_option<Options, shape_tag>);

// A fragment type may know its own gather and coordinates.
template <class T> using traits_gather = decltype(tensor_traits<bare<T>>::gathered);
template <class T> using traits_coords = decltype(tensor_traits<bare<T>>::coordinates());

template <class T, class Options> DEBUG_PRINT_FN constexpr gather_scope gather_for() {
  if constexpr (has_option<Options, gather_tag>)
    return Options::scope;
  else if constexpr (supports<T, traits_gather>)
    return tensor_traits<bare<T>>::gathered;
  else
    return has_option<Options, coords_tag> ? gather_scope::block : gather_scope::none;
}

// The subject of a record that has no value.
struct nothing {
  view_status status;
};

} // namespace debug_print::detail

template <> struct debug_print::tensor_traits<debug_print::detail::nothing> {
  DEBUG_PRINT_FN static auto view(const detail::nothing& subject) {
    auto result = indexed<bool>(dims<0>(), [](const dims<0>& /*index*/) { return false; });
    result.status = subject.status;
    return result;
  }
};

namespace debug_print::detail {

#ifdef __CUDA_ARCH__

template <class T, class Options> DEBUG_PRINT_FN constexpr bool is_copied() {
  if constexpr (!shows_itself<T, Options> || (is_pointer<T> && !is_element<T>))
    return false;
  else if constexpr (has_traits<T>)
    return sizeof(T) <= max_snapshot_bytes &&
           (storage_of<T>() == storage::registers || has_option<Options, local>);
  else if constexpr (is_fixed_array<T>)
    return sizeof(T) <= max_snapshot_bytes && has_option<Options, local>;
  else
    return sizeof(T) <= max_snapshot_bytes && (!is_class<T> || has_option<Options, local>);
}

template <class T, class Options>
DEBUG_PRINT_DEVICE_FN void send_object(channel& ch, const ticket& t, const request& r,
                                       gather_scope gather, const Options& options,
                                       const T& object) {
  if constexpr (is_copied<T, Options>()) {
    snapshot<T> copy;
    send_record(ch, t, r, gather, options, view_of(copy.of(object), options), true);
  } else {
    send_record(ch, t, r, gather, options, view_of(object, options), false);
  }
}

DEBUG_PRINT_ANY_SIDE
template <class T, class Options>
DEBUG_PRINT_FN void dump_here(const request& r, const Options& options, const T& object) {
  channel* const ch = this_channel();
  if constexpr (!is_dynamic<T>) {
    if (__builtin_expect(ch == nullptr, 1))
      return;
    constexpr gather_scope gather = gather_for<T, Options>();
    const u32 active = active_lanes();
    const visit arrival{r.where, r.when, r.step, gather, has_option<Options, when_tag>};
    const ticket t = admit(*ch, arrival, this_thread(active));
    if (__builtin_expect(t.launch != nullptr, 0)) {
      request placement = r;
      placement.kind = record_kind::coordinates;
      if constexpr (has_option<Options, coords_tag>)
        send_object(*ch, t, placement, gather, option_set<local>{}, options.coordinates());
      else if constexpr (supports<T, traits_coords>)
        send_object(*ch, t, placement, gather, option_set<local>{},
                    tensor_traits<bare<T>>::coordinates());
      send_object(*ch, t, r, gather, options, object);
    }
    // The lanes that arrived together leave together, as warp-level code after the site expects.
    reconverge(active);
  }
}

#else

DEBUG_PRINT_ANY_SIDE
template <class T, class Options>
DEBUG_PRINT_FN void dump_here(const request& r, const Options& options, const T& object) {
  if constexpr (is_dynamic<T>) {
    host_request host = start_host_request(r, options);
    dynamic_tensor<bare<T>>::dump(object, host);
  } else {
    dump_from_host(r, options, view_of(object, options), shows_itself<T, Options>);
  }
}

#endif

DEBUG_PRINT_ANY_SIDE
template <class T, class Options>
DEBUG_PRINT_FN void dump_object(const request& r, const Options& options, const T& object) {
  if constexpr (has_option<Options, when_tag>) {
    if (!options.condition())
      return;
  }
  if constexpr (is_printable<T, Options>)
    dump_here(r, options, object);
  else if constexpr (has_option<Options, lenient>)
    dump_here(r, options, nothing{view_status::unprintable});
}

// [[debug_print(expr)]];
template <class Options, class T>
DEBUG_PRINT_FN constexpr void dump(const site& where, const Options& options, const T& object)
    DEBUG_PRINT_CHECKED(T, Options) {
  DEBUG_PRINT_CHECK(T, Options);
  if (!at_compile_time())
    dump_object({where, moment::statement, where.line, 0, record_kind::tensor, 0, 0}, options,
                object);
}

// [[debug_print("title")]]; and the first line of a logged call.
template <class Options>
DEBUG_PRINT_FN constexpr void mark(const site& where, const Options& options,
                                   record_kind kind = record_kind::mark) {
  if (!at_compile_time())
    dump_object({where, moment::statement, where.line, 0, kind, 0, 0}, options, nothing{});
}

template <class T> inline constexpr bool is_title = is_string<T>;
template <__SIZE_TYPE__ N> inline constexpr bool is_title<char[N]> = true;

template <class... Parts, class... More>
DEBUG_PRINT_FN constexpr auto extend(const option_set<Parts...>& set, const More&... more) {
  return option_set<Parts..., More...>{static_cast<const Parts&>(set)..., more...};
}

template <class Options, class... T>
DEBUG_PRINT_FN constexpr void dump_from(u8 first, const site& where, const Options& options,
                                        const T&... objects) {
  static_assert(((misuse_of<T, Options> == misuse::no) && ...),
                "debug_print cannot print one of these; specialize debug_print::tensor_traits");
  const auto count = static_cast<u8>(first + sizeof...(T));
  u8 i = first;
  if (!at_compile_time())
    ((dump_object({where, moment::statement, where.line, i, record_kind::tensor, i, count}, options,
                  objects),
      ++i),
     ...);
}

// A list that the plugin cannot split, from a macro's or a template's pack, or one that may start
// with a title computed at run time. The runtime splits the text.
template <class Options> DEBUG_PRINT_FN constexpr void dump_list(const site&, const Options&) {}

template <class Options, class First, class... Rest>
DEBUG_PRINT_FN constexpr void dump_list(const site& where, const Options& options,
                                        const First& first, const Rest&... rest) {
  if constexpr (!is_title<First> || has_option<Options, title_tag> || sizeof...(Rest) == 0)
    dump_from(0, where, options, first, rest...);
  else if constexpr (sizeof...(Rest) == 1)
    dump_from(1, where, extend(options, computed_title(first)), rest...);
  else
    dump_from(1, where, extend(options, computed_title(first), prefix{}), rest...);
}

// An argument of a logged call, where evaluating it twice would be wrong.
template <class Options, class T>
DEBUG_PRINT_FN constexpr T&& passed(const site& where, const Options& options, T&& argument) {
  if (!at_compile_time())
    dump_object({where, moment::argument, where.line, 0, record_kind::tensor, 0, 0}, options,
                argument);
  return static_cast<T&&>(argument);
}

// Any other argument, which the call itself then receives untouched.
template <class Options, class... T>
DEBUG_PRINT_FN constexpr void argument(const site& where, const Options& options,
                                       const T&... values) {
  [[maybe_unused]] u8 i = 0;
  if (!at_compile_time())
    ((dump_object({where, moment::argument, where.line, i, record_kind::tensor, i, sizeof...(T)},
                  options, values),
      ++i),
     ...);
}

} // namespace debug_print::detail

#endif

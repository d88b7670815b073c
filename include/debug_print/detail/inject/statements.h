// What the annotations on statements call.
#ifndef DEBUG_PRINT_DETAIL_INJECT_STATEMENTS_H
#define DEBUG_PRINT_DETAIL_INJECT_STATEMENTS_H

#include "dump.h"

namespace debug_print::detail {

// Numbers are taken by value: a reference to a constexpr variable would need a capture in a lambda,
// and a copy of the variable on the device.
template <class T>
inline constexpr bool is_number =
    !is_class<T> && !is_fixed_array<T> && !is_pointer<T> && is_element<T>;

template <class T> DEBUG_PRINT_FN constexpr bool moves_trivially() {
  if constexpr (is_class<T>)
    return __is_trivially_constructible(T, T&&);
  else
    return true;
}

template <class Options, class... T>
DEBUG_PRINT_FN constexpr void dump_each(const site& where, moment when, u8 first,
                                        const Options& options, const T&... objects) {
  [[maybe_unused]] const auto count = static_cast<u8>(first + sizeof...(T));
  [[maybe_unused]] u8 i = first;
  if (!at_compile_time())
    ((dump_object({where, when, where.line, i, record_kind::tensor, i, count}, options, objects),
      ++i),
     ...);
}

template <class T, class Options>
inline constexpr bool is_taken_by_value = is_number<T> && !has_option<Options, read_as_mbarrier>;

// [[debug_print(expr)]];
template <class Options, class T>
DEBUG_PRINT_FN constexpr enable_if<!is_taken_by_value<T, Options>>
dump(const site& where, const Options& options, const T& object) DEBUG_PRINT_CHECKED(T, Options) {
  DEBUG_PRINT_CHECK(T, Options);
  dump_each(where, moment::statement, 0, options, object);
}

template <class Options, class T>
DEBUG_PRINT_FN constexpr enable_if<is_taken_by_value<T, Options>>
dump(const site& where, const Options& options, T number) DEBUG_PRINT_CHECKED(T, Options) {
  DEBUG_PRINT_CHECK(T, Options);
  dump_each(where, moment::statement, 0, options, number);
}

// [[debug_print("title")]]; and the first line of a logged call.
template <class Options>
DEBUG_PRINT_FN constexpr void mark(const site& where, const Options& options,
                                   record_kind kind = record_kind::mark) {
  if (!at_compile_time())
    dump_object({where, moment::statement, where.line, 0, kind, 0, 0}, options, nothing{});
}

// The values of a pack share a site. The runtime splits its text, or else numbers them.
template <class Options, class... T>
DEBUG_PRINT_FN constexpr void dump_pack(const site& where, moment when, u8 first,
                                        const Options& options, const T&... objects) {
  static_assert(((misuse_of<T, Options> == misuse::no) && ...),
                "debug_print cannot print one of these; specialize debug_print::tensor_traits");
  dump_each(where, when, first, options, objects...);
}

template <class T> inline constexpr bool is_title = is_string<T>;
template <__SIZE_TYPE__ N> inline constexpr bool is_title<char[N]> = true;

template <class... Parts, class... More>
DEBUG_PRINT_FN constexpr auto extend(const option_set<Parts...>& set, const More&... more) {
  return option_set<Parts..., More...>{static_cast<const Parts&>(set)..., more...};
}

// A macro's __VA_ARGS__, which may start with a title.
template <class Options, class First, class... Rest>
DEBUG_PRINT_FN constexpr void dump_list(const site& where, const Options& options,
                                        const First& first, const Rest&... rest) {
  constexpr moment now = moment::statement;
  if constexpr (!is_title<First> || has_option<Options, title_tag>)
    dump_pack(where, now, 0, options, first, rest...);
  else if constexpr (sizeof...(Rest) == 0)
    mark(where, extend(options, computed_title(first)));
  else if constexpr (sizeof...(Rest) == 1)
    dump_pack(where, now, 1, extend(options, computed_title(first)), rest...);
  else
    dump_pack(where, now, 1, extend(options, computed_title(first), prefix{}), rest...);
}

// What no reference may be bound to, and an argument that the call itself then receives untouched.
template <class Options, class... T>
DEBUG_PRINT_FN constexpr enable_if<sizeof...(T) != 1 || !(is_number<T> && ...)>
dump_now(const site& where, moment when, const Options& options, const T&... values) {
  dump_each(where, when, 0, options, values...);
}

template <class Options, class T>
DEBUG_PRINT_FN constexpr enable_if<is_number<T>> dump_now(const site& where, moment when,
                                                          const Options& options, T number) {
  dump_each(where, when, 0, options, number);
}

// The lambda would not capture this variable without its annotation.
template <class T>
DEBUG_PRINT_FN constexpr enable_if<moves_trivially<bare<T>>()> note_added_capture() {}
template <class T>
[[deprecated("debug_print copies a variable into this lambda that it does not use otherwise; "
             "capture that by reference")]]
DEBUG_PRINT_FN constexpr enable_if<!moves_trivially<bare<T>>()> note_added_capture() {}

// A temporary is returned by value, so that the result may be bound to a reference.
template <class T>
DEBUG_PRINT_FN constexpr T show(const site& where, T&& value)
    DEBUG_PRINT_CHECKED(remove_reference<T>, option_set<>) {
  DEBUG_PRINT_CHECK(remove_reference<T>, option_set<>);
  dump_each(where, moment::statement, 0, option_set<>{}, value);
  return static_cast<T&&>(value);
}

} // namespace debug_print::detail

#endif

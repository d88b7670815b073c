// An argument of a logged call, where evaluating it twice could be wrong.
//
// The plugin writes `(log_argument<TYPE>(...), argument)`. A temporary that passed through a function
// would have to be moved into the callee's parameter. Where that could be noticed, no overload of the
// comma applies, and the language's own leaves the temporary as it is.
#ifndef DEBUG_PRINT_DETAIL_INJECT_ARGUMENTS_H
#define DEBUG_PRINT_DETAIL_INJECT_ARGUMENTS_H

#include "statements.h"

namespace debug_print::detail {

// An option: the callee's parameter is a reference.
struct taken_by_reference {};

// These libraries' tensors hand their elements over, with no other effect.
template <class T> DEBUG_PRINT_FN constexpr bool is_library_tensor() {
  const text name = spelling_of<T>();
  u32 size = 0;
  while (size < name.size && name.data[size] != ':')
    ++size;
  const u64 key = hash_text(name.data, size);
  return (has_traits<T> || is_dynamic<T>) &&
         (key == name_key("std") || key == name_key("cuda") || key == name_key("thrust") ||
          key == name_key("cute") || key == name_key("cutlass") || key == name_key("at") ||
          key == name_key("Eigen"));
}

// `T` is a reference, unless the argument may be a temporary.
template <class T, class Options> DEBUG_PRINT_FN constexpr bool can_pass_on() {
  if constexpr (is_class<T> && !has_option<Options, taken_by_reference>)
    return moves_trivially<bare<T>>() || is_library_tensor<bare<T>>();
  else
    return true;
}

template <class Type, class Options> struct argument_logger {
  site where;
  Options options;
  bool* is_logged; // null unless the type is not known

  template <class T, class = enable_if<!is_same<Type, void> || can_pass_on<T, Options>()>>
  DEBUG_PRINT_FN constexpr T&& operator,(T&& value) const {
    if (is_logged != nullptr)
      *is_logged = true;
    dump_each(where, moment::argument, 0, options, value);
    return static_cast<T&&>(value);
  }
};

struct unread_temporary {};
template <> struct composite_traits<unread_temporary> : describable {
  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) {
    out.text("<not read: give this temporary a variable>");
  }
};

// Where decltype cannot tell the type, only the end of the call shows whether the overload applied.
template <class Options> struct argument_witness {
  site where;
  Options options;
  bool is_logged = false;

  DEBUG_PRINT_FN argument_witness(const site& at, const Options& with) : where(at), options(with) {}
  DEBUG_PRINT_FN ~argument_witness() {
    if (!is_logged)
      dump_each(where, moment::argument, 0, options, unread_temporary{});
  }
  argument_witness(const argument_witness&) = delete;
  argument_witness& operator=(const argument_witness&) = delete;

  DEBUG_PRINT_FN bool* flag() { return &is_logged; }
};

template <class Options>
DEBUG_PRINT_FN argument_witness<Options> witness(const site& where, const Options& options) {
  return {where, options};
}

// `Type` is the argument's, or else void, and there is a witness's flag.
template <class Type, class Options>
DEBUG_PRINT_FN constexpr auto log_argument(const site& where, const Options& options,
                                           [[maybe_unused]] bool* is_logged = nullptr) {
  if constexpr (can_pass_on<Type, Options>())
    return argument_logger<Type, Options>{where, options, is_logged};
  else if constexpr (is_printable<bare<Type>, Options>)
    dump_each(where, moment::argument, 0, options, unread_temporary{});
  else
    dump_each(where, moment::argument, 0, options, nothing{view_status::unprintable});
}

} // namespace debug_print::detail

// Within a macro, Clang does not warn of a side effect that is not evaluated.
#define DEBUG_PRINT_TYPE_OF(...) decltype((__VA_ARGS__))

#endif

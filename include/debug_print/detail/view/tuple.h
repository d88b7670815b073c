// Describes a tuple of any library that has get<I>(tuple).
#ifndef DEBUG_PRINT_DETAIL_VIEW_TUPLE_H
#define DEBUG_PRINT_DETAIL_VIEW_TUPLE_H

#include "composite.h"

namespace debug_print::detail {

// Lets get<I>(tuple) be parsed before the library has declared it.
template <int> void get(none);

template <class T> struct modes_of : identity<indices<>> {};
template <template <class...> class Tuple, class... Modes>
struct modes_of<Tuple<Modes...>> : identity<indices_to<sizeof...(Modes)>> {};

template <int Mode> struct get_mode {
  DEBUG_PRINT_ANY_SIDE
  template <class Tuple>
  DEBUG_PRINT_FN constexpr decltype(auto) operator()(const Tuple& tuple) const {
    return get<Mode>(tuple);
  }
};

template <class T> struct tuple_description : describable {
  template <class Out, int... Modes>
  DEBUG_PRINT_FN static constexpr void list([[maybe_unused]] Out& out,
                                            indices<Modes...> /*modes*/) {
    ((out.text(Modes == 0 ? "" : ", "), out.part(get_mode<Modes>{})), ...);
  }
  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) {
    out.text("(");
    list(out, typename modes_of<T>::type{});
    out.text(")");
  }
};

} // namespace debug_print::detail

#endif

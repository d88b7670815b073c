// What dumps a variable when its scope ends.
#ifndef DEBUG_PRINT_DETAIL_WATCH_GUARD_H
#define DEBUG_PRINT_DETAIL_WATCH_GUARD_H

#include "watch.h"

namespace debug_print::detail {

#if defined(__NVCC__) && defined(__CUDA_ARCH__)

// nvcc ignores cleanup functions on the device.
template <at_exit Rule, class Watch> struct exit_guard {
  Watch& watch;
#if __cplusplus >= 202002L
  constexpr
#endif
      DEBUG_PRINT_FN ~exit_guard() {
    watch.template leave<Rule>();
  }
};

template <at_exit Rule, class Watch>
using exit_guard_for = conditional<sites_are_compiled, exit_guard<Rule, bare<Watch>>, idle_guard>;

template <at_exit Rule, class Watch> DEBUG_PRINT_FN constexpr Watch& open_watch(Watch& watch) {
  return watch.template open<Rule>();
}

#define DEBUG_PRINT_GUARD(name, rule)                                                              \
  ::debug_print_detail::exit_guard_for<rule, decltype(DEBUG_PRINT_WATCH(name))>
#define DEBUG_PRINT_ON_EXIT(name, rule)                                                            \
  [[maybe_unused]] const DEBUG_PRINT_GUARD(name, rule) DEBUG_PRINT_JOIN(debug_print_exit_, name) { \
    ::debug_print_detail::open_watch<rule>(DEBUG_PRINT_WATCH(name))                                \
  }

// A C++17 constexpr function may have no guard, so the plugin puts one of these on each way out. The
// first may be unreachable. The second dumps at the end of the expression that it is part of.
#define DEBUG_PRINT_LEAVE(name, rule)                                                              \
  _Pragma("nv_diagnostic push")                                                                    \
      _Pragma("nv_diag_suppress 111")::debug_print_detail::show_at_once<false, rule>(              \
          DEBUG_PRINT_WATCH(name));                                                                \
  _Pragma("nv_diagnostic pop") static_assert(true)
#define DEBUG_PRINT_LEAVE_AFTER(name, rule)                                                        \
  (::debug_print_detail::at_compile_time()                                                         \
       ? void()                                                                                    \
       : void(DEBUG_PRINT_GUARD(name, rule){DEBUG_PRINT_WATCH(name)}))

#else

// A cleanup function, unlike a destructor, may stand in a C++17 constexpr function. It runs on every
// path out, exceptions included. It cannot be a template, so the watch's type is erased.
struct exit_guard {
  void (*leave)(watch_base&);
  watch_base* watch;
};

template <at_exit Rule, class Watch> DEBUG_PRINT_FN void leave_as(watch_base& watch) {
  static_cast<Watch&>(watch).template leave<Rule>();
#ifndef __CUDA_ARCH__
  static_cast<Watch&>(watch).close();
#endif
}

template <at_exit Rule, class Watch> DEBUG_PRINT_FN constexpr exit_guard guard_exit(Watch& watch) {
  return {leave_as<Rule, Watch>, &watch.template open<Rule>()};
}

template <at_exit Rule, look Event, u32 Line, class Watch>
DEBUG_PRINT_FN void release_as(watch_base& watch) {
  static_cast<Watch&>(watch).template release<Rule, Event>(Line);
}

// For the end of an inner block, which may take the values away.
template <at_exit Rule, look Event, u32 Line, class Watch>
DEBUG_PRINT_FN constexpr exit_guard release_guard(Watch& watch) {
  return {release_as<Rule, Event, Line, Watch>, &watch};
}

#define DEBUG_PRINT_ON_BLOCK_END(name, ...)                                                        \
  [[maybe_unused]] ::debug_print_detail::exit_guard DEBUG_PRINT_JOIN(debug_print_exit_, name)      \
      __attribute__((__cleanup__(debug_print_end_scope))) = __VA_ARGS__
#define DEBUG_PRINT_ON_EXIT(name, rule)                                                            \
  DEBUG_PRINT_ON_BLOCK_END(name, ::debug_print_detail::guard_exit<rule>(DEBUG_PRINT_WATCH(name)))

#endif

} // namespace debug_print::detail

#if !(defined(__NVCC__) && defined(__CUDA_ARCH__))
// The attribute takes a bare name, and a using-declaration in a generic lambda crashes GCC 12.
DEBUG_PRINT_FN constexpr void debug_print_end_scope(debug_print::detail::exit_guard* guard) {
  if (!debug_print::detail::at_compile_time())
    guard->leave(*guard->watch);
}
#endif

// A variable's name is unique in its scope, also where one macro declares several.
#define DEBUG_PRINT_WATCH(name) DEBUG_PRINT_JOIN(debug_print_watch_, name)
#define DEBUG_PRINT_JOIN(first, second) first##second

#endif

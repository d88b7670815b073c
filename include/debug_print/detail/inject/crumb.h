// Marks the places where a warp leaves a breadcrumb. plugin/ptx/Crumbs.cpp puts the code there.
#ifndef DEBUG_PRINT_DETAIL_INJECT_CRUMB_H
#define DEBUG_PRINT_DETAIL_INJECT_CRUMB_H

#include "../abi/flight.h"
#include "suspect.h"

namespace debug_print::detail {

template <class T> inline constexpr bool is_volatile = false;
template <class T> inline constexpr bool is_volatile<volatile T> = true;

// dtype::composite unless a T is one number.
template <class T> DEBUG_PRINT_FN constexpr dtype scalar_type() {
  if constexpr (is_numbers<T> && !is_volatile<T>)
    return element_traits<bare<T>>::rank == 0 && sizeof(T) <= sizeof(u64) ? element_dtype<T>()
                                                                          : dtype::composite;
  else
    return dtype::composite;
}

template <class T> DEBUG_PRINT_FN u64 scalar_bits([[maybe_unused]] const T& value) {
  u64 bits = 0;
  if constexpr (scalar_type<T>() != dtype::composite)
    __builtin_memcpy(&bits, untyped(__builtin_addressof(value)), sizeof(T));
  return bits;
}

#ifdef __CUDA_ARCH__

DEBUG_PRINT_DEVICE_FN bool leaves_crumbs() { return debug_print_module.crumbs != 0; }

// The code that takes the place of this does nothing while warps leave no breadcrumbs.
template <class T>
DEBUG_PRINT_DEVICE_FN void place_crumb(u64 id, u32 line, moment when, u32 step, const T& value,
                                       bool shows_value) {
  constexpr dtype type = scalar_type<T>();
  asm volatile(DEBUG_PRINT_AT_CRUMB "site %0 %1 %2"
               :
               : "l"(id), "l"(place_facts(line, when, shows_value ? type : dtype::composite, step)),
                 "l"(scalar_bits(value)));
}

template <class T>
DEBUG_PRINT_DEVICE_FN void leave_crumb(u64 id, u32 line, moment when, u32 step, const T& value,
                                       bool shows_value) {
  if (__builtin_expect(leaves_crumbs(), 0))
    place_crumb(id, line, when, step, value, shows_value);
}

// Calls `leave` after a barrier that yields a value.
template <class Result, class Leave>
DEBUG_PRINT_FN Result past_barrier(Result result, Leave leave) {
  leave();
  return result;
}

#endif

} // namespace debug_print::detail

// What --add-waits puts around a wait. `place` is a literal: a place_kind, a line, and a text in hex.
#define DEBUG_PRINT_SCALAR(value)                                                                  \
  "n"(static_cast<int>(::debug_print_detail::scalar_type<decltype(value)>())),                     \
      "l"(::debug_print_detail::scalar_bits(value))
#define DEBUG_PRINT_BEFORE_WAIT(place, first, second)                                              \
  {                                                                                                \
    if constexpr (::debug_print_detail::sites_are_compiled)                                        \
      asm volatile(DEBUG_PRINT_AT_CRUMB "wait " place " %0 %1 %2 %3"                               \
                   :                                                                               \
                   : DEBUG_PRINT_SCALAR(first), DEBUG_PRINT_SCALAR(second));                       \
  }
#define DEBUG_PRINT_AFTER_WAIT(place)                                                              \
  {                                                                                                \
    if constexpr (::debug_print_detail::sites_are_compiled)                                        \
      asm volatile(DEBUG_PRINT_AT_CRUMB "past " place);                                            \
  }

#endif

// Tells in device code whether a local number, small array or struct has changed since it was last shown.
// Where nothing writes it, the compiler drops both the copy and the comparison.
#ifndef DEBUG_PRINT_DETAIL_WATCH_LAST_BITS_H
#define DEBUG_PRINT_DETAIL_WATCH_LAST_BITS_H

#include "../view/nested.h"

namespace debug_print::detail {

constexpr u64 max_compared_bytes = 256;

// Padding has no value, nor has a field that a constructor leaves out.
template <class T> DEBUG_PRINT_FN constexpr bool is_all_values() {
  if constexpr (is_element<T>)
    return true;
  else if constexpr (is_composite<T> && !has_traits<T>)
    return is_aggregate<bare<T>> && values_size<bare<T>> == sizeof(T);
  else
    return false;
}

template <class T, bool IsOwnValue> DEBUG_PRINT_FN constexpr bool is_compared() {
  if constexpr (IsOwnValue)
    return is_all_values<T>() && sizeof(T) <= max_compared_bytes;
  else
    return false;
}

template <class T, bool IsOwnValue, bool = is_compared<T, IsOwnValue>()> struct last_bits {
  DEBUG_PRINT_FN constexpr void start(const T& /*object*/) {}
  DEBUG_PRINT_FN constexpr void refresh(const T& /*object*/) {}
  DEBUG_PRINT_FN constexpr bool differ(const T& /*object*/) const { return false; }
};

template <class T> struct last_bits<T, true, true> {
  using word = word_of<T>;
  static constexpr u32 count = sizeof(T) / sizeof(word);
  word words[count];
  bool is_started;

  DEBUG_PRINT_FN constexpr void start(const T& object) {
    is_started = !at_compile_time();
    refresh(object);
  }

  DEBUG_PRINT_FN constexpr void refresh(const T& object) {
    if (is_started)
      __builtin_memcpy(words, untyped(__builtin_addressof(object)), sizeof words);
  }

  DEBUG_PRINT_FN constexpr bool differ(const T& object) const {
    last_bits now{{}, is_started};
    now.refresh(object);
    word difference = 0;
    DEBUG_PRINT_UNROLLED
    for (u32 i = 0; i < count; ++i)
      difference |= words[i] ^ now.words[i];
    return difference != 0;
  }
};

} // namespace debug_print::detail

#endif

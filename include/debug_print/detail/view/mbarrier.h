// An mbarrier. A load of its word is stale while it is in use, so all that is shown is what an
// instruction can ask.
#ifndef DEBUG_PRINT_DETAIL_VIEW_MBARRIER_H
#define DEBUG_PRINT_DETAIL_VIEW_MBARRIER_H

#include "composite.h"

namespace debug_print::detail {

// What debug_print::dtype(mbarrier) reads memory as.
struct mbarrier_word {
  u64 opaque;
};

// An adapter specializes this for a type whose first and only member is an mbarrier.
template <class T, class = void> inline constexpr bool is_mbarrier = is_same<T, mbarrier_word>;

// An mbarrier lies in shared memory, and answers only the block that owns it.
DEBUG_PRINT_FN bool can_ask_barrier([[maybe_unused]] const void* word) {
  u32 is_shared = 0;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm("{ .reg .pred p; isspacep.shared p, %1; selp.u32 %0, 1, 0, p; }"
      : "=r"(is_shared)
      : "l"(word));
#endif
  return is_shared != 0 && reinterpret_cast<u64>(word) % sizeof(mbarrier_word) == 0;
}

// The parity of the phase that is under way. It is odd just if an even one has last completed.
DEBUG_PRINT_FN u8 phase_of([[maybe_unused]] const void* word) {
  u32 is_odd = 0;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if (can_ask_barrier(word))
    asm volatile("{ .reg .pred p; .reg .b64 word; cvta.to.shared.u64 word, %1;"
                 " mbarrier.test_wait.parity.shared.b64 p, [word], 0; selp.u32 %0, 1, 0, p; }"
                 : "=r"(is_odd)
                 : "l"(word)
                 : "memory");
#endif
  return static_cast<u8>(is_odd);
}

template <class T, int Count> struct short_run {
  T values[Count];
};
template <class T, int Count> struct element_traits<short_run<T, Count>> : nest<T, Count> {};

// The phase is written as a tensor with no axes, since that can say that it was not read.
template <class T> struct composite_traits<T, enable_if<is_mbarrier<T>>> : describable {
  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) {
    out.text("{phase=#");
    out.part([](const auto& barrier) {
      return short_run<i64, 1>{{can_ask_barrier(untyped(__builtin_addressof(barrier))) ? 1 : -1}};
    });
    out.part([](const auto& barrier) {
      return short_run<u8, 1>{{phase_of(untyped(__builtin_addressof(barrier)))}};
    });
    out.text("}");
  }
};

// Whether a T is a 64-bit integer, or an array of them.
template <class T> DEBUG_PRINT_FN constexpr bool holds_words() {
  if constexpr (is_fixed_array<T>)
    return holds_words<array_element<T>>();
  else if constexpr (is_integer<bare<T>>)
    return sizeof(T) == sizeof(mbarrier_word);
  else
    return false;
}

template <class T> DEBUG_PRINT_FN const auto& barriers_if_words(const T& field) {
  using barriers =
      conditional<is_fixed_array<T>, mbarrier_word[divide_up<u64>(sizeof(T), 8)], mbarrier_word>;
  if constexpr (holds_words<T>())
    return *static_cast<const barriers*>(untyped(__builtin_addressof(field)));
  else
    return field;
}

} // namespace debug_print::detail

// The plugin's word for a field whose name the code hands to an mbarrier's instruction.
#define DEBUG_PRINT_BARRIER_FIELD(name)                                                            \
  out.field(#name,                                                                                 \
            [](const auto& object) -> decltype(auto) { return barriers_if_words(object.name); });

#endif

// The few type traits that the headers need; config.h says why <type_traits> is out of reach.
#ifndef DEBUG_PRINT_DETAIL_ABI_META_H
#define DEBUG_PRINT_DETAIL_ABI_META_H

#include "config.h"

namespace debug_print::detail {

struct none {};

template <class T> struct identity {
  using type = T;
};

template <bool> struct enable {};
template <> struct enable<true> : identity<void> {};
template <bool Condition> using enable_if = typename enable<Condition>::type;

template <class...> struct void_of : identity<void> {};
template <class... T> using void_t = typename void_of<T...>::type;

template <bool, class Then, class> struct choice : identity<Then> {};
template <class Then, class Else> struct choice<false, Then, Else> : identity<Else> {};
template <bool Condition, class Then, class Else>
using conditional = typename choice<Condition, Then, Else>::type;

// The widest integer in which a T can be read where it lies.
template <class T>
using word_of =
    conditional<alignof(T) % 8 == 0, u64,
                conditional<alignof(T) == 4, u32, conditional<alignof(T) == 2, u16, u8>>>;

template <class, class> inline constexpr bool is_same = false;
template <class T> inline constexpr bool is_same<T, T> = true;

template <class> inline constexpr bool is_const = false;
template <class T> inline constexpr bool is_const<const T> = true;

template <class T> struct unqualified : identity<T> {};
template <class T> struct unqualified<const T> : identity<T> {};
template <class T> struct unqualified<volatile T> : identity<T> {};
template <class T> struct unqualified<const volatile T> : identity<T> {};
template <class T> struct unqualified<T* __restrict__> : identity<T*> {};
template <class T> struct unqualified<T* const __restrict__> : identity<T*> {};
template <class T> struct unqualified<T* volatile __restrict__> : identity<T*> {};
template <class T> struct unqualified<T* const volatile __restrict__> : identity<T*> {};

template <class T> struct unreferenced : identity<T> {};
template <class T> struct unreferenced<T&> : identity<T> {};
template <class T> struct unreferenced<T&&> : identity<T> {};
template <class T> using remove_reference = typename unreferenced<T>::type;

// Without references and qualifiers.
template <class T> using bare = typename unqualified<remove_reference<T>>::type;

// An array of unknown bound, such as dynamic shared memory, counts as a pointer.
template <class> struct pointee : identity<none> {};
template <class T> struct pointee<T*> : identity<T> {};
template <class T> struct pointee<T[]> : identity<T> {};
template <class T>
using pointee_of = typename choice<is_same<typename pointee<remove_reference<T>>::type, none>,
                                   pointee<bare<T>>, pointee<remove_reference<T>>>::type::type;
template <class T> inline constexpr bool is_pointer = !is_same<pointee_of<T>, none>;

template <class T> DEBUG_PRINT_HOST_DEVICE T&& declval();

template <class, template <class> class, class = void> inline constexpr bool supports = false;
template <class T, template <class> class Use>
inline constexpr bool supports<T, Use, void_t<Use<T>>> = true;

template <int...> struct indices {};
template <int N, int... Tail> struct count_up : count_up<N - 1, N - 1, Tail...> {};
template <int... All> struct count_up<0, All...> : identity<indices<All...>> {};
template <int N> using indices_to = typename count_up<N>::type;

DEBUG_PRINT_FN const void* untyped(const volatile void* pointer) {
  return const_cast<const void*>(pointer);
}

// No other cast drops `restrict` in every compiler.
template <class T> DEBUG_PRINT_FN const void* untyped(T* pointer) {
  return (const void*)pointer; // NOLINT(*-casting, *-cstyle-cast, *-c-style-cast)
}

} // namespace debug_print::detail

#endif

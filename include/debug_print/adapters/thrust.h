// Thrust's vectors, and the pointers, iterators and references that lead into them.
#ifndef DEBUG_PRINT_ADAPTERS_THRUST_H
#define DEBUG_PRINT_ADAPTERS_THRUST_H

#include "../tensor_traits.h"

namespace debug_print {
namespace detail {

template <class T>
inline constexpr bool is_thrust_iterator = is_named<T>("thrust::detail::normal_iterator");

DEBUG_PRINT_ANY_SIDE
template <class T> DEBUG_PRINT_FN auto raw_thrust_pointer(const T& pointer) {
  if constexpr (is_pointer<T>)
    return pointer;
  else if constexpr (is_thrust_iterator<T>)
    return raw_thrust_pointer(pointer.base());
  else
    return pointer.get();
}

} // namespace detail

// A universal_vector, and the vector of each system, is a vector_base.
template <class T>
struct tensor_traits<T, only_if<is_named<T>("thrust::device_vector", "thrust::host_vector",
                                            "thrust::detail::vector_base")>> {
  DEBUG_PRINT_ANY_SIDE
  DEBUG_PRINT_FN static auto view(const T& items) {
    return strided(detail::raw_thrust_pointer(items.data()), dims<1>(items.size()));
  }
};

template <class T>
struct tensor_traits<T, only_if<is_named<T>("thrust::device_ptr", "thrust::pointer") ||
                                detail::is_thrust_iterator<T>>> {
  DEBUG_PRINT_FN static auto pointer(const T& wrapper) {
    return detail::raw_thrust_pointer(wrapper);
  }
  DEBUG_PRINT_FN static auto view(const T& wrapper) {
    return detail::view_address(pointer(wrapper));
  }
};

// Its own conversion would copy the value with a CUDA call, which waits and cannot be captured.
template <class T>
struct tensor_traits<T, only_if<is_named<T>("thrust::device_reference", "thrust::tagged_reference",
                                            "thrust::reference")>> {
  DEBUG_PRINT_ANY_SIDE
  DEBUG_PRINT_FN static auto view(const T& reference) {
    return strided(detail::raw_thrust_pointer(&reference), dims<0>());
  }
};

} // namespace debug_print

#endif

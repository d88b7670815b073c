// The few instructions by which a kernel's thread passes a site while a trigger has nothing to report.
#ifndef DEBUG_PRINT_DETAIL_INJECT_SUSPECT_H
#define DEBUG_PRINT_DETAIL_INJECT_SUSPECT_H

#include "../view/nested.h"
#ifdef DEBUG_PRINT_CUDA
#include "../device/module_state.h"
#endif

namespace debug_print::detail {

// Whether the object is numbers of whole bytes, back to back: a scalar, a vector or an array.
template <class T> DEBUG_PRINT_FN constexpr bool compute_is_numbers() {
  if constexpr (!is_element<T> || has_traits<T>) {
    return false;
  } else {
    using traits = element_traits<T>;
    return traits::leaf_bits >= 8 && traits::leaves * traits::leaf_bits == sizeof(T) * 8 &&
           traits::rank <= max_rank;
  }
}
template <class T> inline constexpr bool is_numbers = compute_is_numbers<bare<T>>();

// The floating-point values of such an object. Each part of a complex number is one.
template <class T> struct floats_in {
  static constexpr dtype leaf = element_traits<bare<T>>::type;
  static constexpr dtype type =
      facts_of(leaf).kind == encoding::complex ? part_of(facts_of(leaf)) : leaf;
  static constexpr u32 bytes = facts_of(type).bytes();
  static constexpr u64 count = facts_of(type).is_float() ? sizeof(T) / bytes : 0;

  template <class As> DEBUG_PRINT_FN static As at(const T& object, u64 position) {
    As value = 0;
    __builtin_memcpy(
        &value, static_cast<const u8*>(untyped(__builtin_addressof(object))) + (position * bytes),
        bytes);
    return value;
  }
};

#ifdef __CUDA_ARCH__

// These are true of a NaN, whatever the compiler has been told about NaNs.
DEBUG_PRINT_DEVICE_FN bool is_loud(float value) {
  u32 loud;
  asm("{ .reg .f32 size; abs.f32 size, %1; set.gtu.u32.f32 %0, size, %2; } " DEBUG_PRINT_AT_TEST
      : "=r"(loud)
      : "f"(value), "f"(debug_print_module.quiet.floats));
  return loud != 0;
}

DEBUG_PRINT_DEVICE_FN bool is_loud(double value) {
  u32 loud;
  asm("{ .reg .f64 size; abs.f64 size, %1; set.gtu.u32.f64 %0, size, %2; } " DEBUG_PRINT_AT_TEST
      : "=r"(loud)
      : "d"(value), "d"(debug_print_module.quiet.doubles));
  return loud != 0;
}

DEBUG_PRINT_DEVICE_FN bool has_trigger() { return debug_print_module.quiet.has_trigger != 0; }

template <class T> DEBUG_PRINT_DEVICE_FN bool is_loud_at(const T& object, u64 position) {
  using floats = floats_in<T>;
  if constexpr (floats::type == dtype::f32) {
    return is_loud(floats::template at<float>(object, position));
  } else if constexpr (floats::type == dtype::bf16) {
    return is_loud(bit_copy<float>(floats::template at<u32>(object, position) << 16));
  } else if constexpr (floats::type == dtype::f16) {
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(floats::template at<u16>(object, position)));
    return is_loud(wide);
  } else if constexpr (floats::type == dtype::f64) {
    return is_loud(floats::template at<double>(object, position));
  } else {
    return is_loud(
        decode_float(facts_of(floats::type), floats::template at<u64>(object, position)));
  }
}

// More than this many are left to the code behind the site.
constexpr u64 max_inline_tests = 128;

// False only if there is a trigger, and no value of the object offends it.
template <class T> DEBUG_PRINT_DEVICE_FN bool may_be_shown([[maybe_unused]] const T& object) {
  if constexpr (floats_in<T>::count == 0) {
    return !has_trigger();
  } else if constexpr (floats_in<T>::count > max_inline_tests) {
    return true;
  } else {
    bool loud = false;
    DEBUG_PRINT_UNROLLED
    for (u64 i = 0; i < floats_in<T>::count; ++i)
      loud |= is_loud_at(object, i);
    return loud;
  }
}

#endif

} // namespace debug_print::detail

#endif

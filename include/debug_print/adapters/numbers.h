// The number and vector types of CUDA, CUTLASS, c10, Eigen and the standard library.
#ifndef DEBUG_PRINT_ADAPTERS_NUMBERS_H
#define DEBUG_PRINT_ADAPTERS_NUMBERS_H

#include "../detail/view/element.h"

namespace debug_print::detail {

struct named_number {
  dtype type = dtype::composite; // for a name that is not listed
  int lanes = 1;
  bool is_packed = false; // by its library, behind a plain pointer
};

#define DEBUG_PRINT_NUMBER(name, ...)                                                              \
  case name_key(name):                                                                             \
    return {dtype::__VA_ARGS__};
#define DEBUG_PRINT_CUDA_NUMBER(family, type)                                                      \
  DEBUG_PRINT_NUMBER("__nv_" #family "_" #type, type)                                              \
  DEBUG_PRINT_NUMBER("__nv_" #family "x2_" #type, type, 2)                                         \
  DEBUG_PRINT_NUMBER("__nv_" #family "x4_" #type, type, 4)
#define DEBUG_PRINT_PACKED_NUMBER(name, type) DEBUG_PRINT_NUMBER("cutlass::" name, type, 1, true)
#define DEBUG_PRINT_C10_NUMBER(name, ...) DEBUG_PRINT_NUMBER("c10::" name, __VA_ARGS__)

DEBUG_PRINT_FN constexpr named_number number_named(u64 key) {
  // NOLINTBEGIN(bugprone-branch-clone): it is a table
  switch (key) {
    DEBUG_PRINT_NUMBER("__half", f16)
    DEBUG_PRINT_NUMBER("__half_raw", f16)
    DEBUG_PRINT_NUMBER("__half2", f16, 2)
    DEBUG_PRINT_NUMBER("__half2_raw", f16, 2)
    DEBUG_PRINT_NUMBER("__nv_bfloat16", bf16)
    DEBUG_PRINT_NUMBER("__nv_bfloat16_raw", bf16)
    DEBUG_PRINT_NUMBER("__nv_bfloat162", bf16, 2)
    DEBUG_PRINT_NUMBER("__nv_bfloat162_raw", bf16, 2)
    DEBUG_PRINT_CUDA_NUMBER(fp8, e4m3)
    DEBUG_PRINT_CUDA_NUMBER(fp8, e5m2)
    DEBUG_PRINT_CUDA_NUMBER(fp8, e8m0)
    DEBUG_PRINT_CUDA_NUMBER(fp6, e2m3)
    DEBUG_PRINT_CUDA_NUMBER(fp6, e3m2)
    DEBUG_PRINT_CUDA_NUMBER(fp4, e2m1)
    DEBUG_PRINT_NUMBER("cutlass::half_t", f16)
    DEBUG_PRINT_NUMBER("cutlass::bfloat16_t", bf16)
    DEBUG_PRINT_NUMBER("cutlass::tfloat32_t", tf32)
    DEBUG_PRINT_NUMBER("cutlass::float_e4m3_t", e4m3)
    DEBUG_PRINT_NUMBER("cutlass::float_ue4m3_t", ue4m3)
    DEBUG_PRINT_NUMBER("cutlass::float_e5m2_t", e5m2)
    DEBUG_PRINT_NUMBER("cutlass::float_ue8m0_t", e8m0)
    DEBUG_PRINT_PACKED_NUMBER("float_e2m3_t", e2m3)
    DEBUG_PRINT_PACKED_NUMBER("float_e3m2_t", e3m2)
    DEBUG_PRINT_PACKED_NUMBER("float_e2m1_t", e2m1)
    DEBUG_PRINT_PACKED_NUMBER("type_erased_dynamic_float4_t", e2m1)
    DEBUG_PRINT_NUMBER("cutlass::detail::float_e2m3_unpack8bits_t", e2m3)
    DEBUG_PRINT_NUMBER("cutlass::detail::float_e3m2_unpack8bits_t", e3m2)
    DEBUG_PRINT_C10_NUMBER("Half", f16)
    DEBUG_PRINT_C10_NUMBER("BFloat16", bf16)
    DEBUG_PRINT_C10_NUMBER("Float8_e4m3fn", e4m3)
    DEBUG_PRINT_C10_NUMBER("Float8_e5m2", e5m2)
    DEBUG_PRINT_C10_NUMBER("Float8_e4m3fnuz", e4m3fnuz)
    DEBUG_PRINT_C10_NUMBER("Float8_e5m2fnuz", e5m2fnuz)
    DEBUG_PRINT_C10_NUMBER("Float8_e8m0fnu", e8m0)
    DEBUG_PRINT_C10_NUMBER("Float4_e2m1fn_x2", e2m1, 2)
    DEBUG_PRINT_NUMBER("Eigen::half", f16)
    DEBUG_PRINT_NUMBER("Eigen::bfloat16", bf16)
  default:
    return {};
  }
  // NOLINTEND(bugprone-branch-clone)
}

#undef DEBUG_PRINT_C10_NUMBER
#undef DEBUG_PRINT_PACKED_NUMBER
#undef DEBUG_PRINT_CUDA_NUMBER
#undef DEBUG_PRINT_NUMBER

template <class T, dtype Type, int Lanes>
struct lanes_of : nest<packed<Type, sizeof(T) * 8 / Lanes, alignof(T)>, Lanes> {};
template <class T, dtype Type> struct lanes_of<T, Type, 1> : leaf_for<T, Type> {};

template <class T>
struct element_traits<T, enable_if<number_named(type_key<T>).type != dtype::composite>>
    : lanes_of<T, number_named(type_key<T>).type, number_named(type_key<T>).lanes> {};

DEBUG_PRINT_FN constexpr dtype narrow_integer(int bits, bool is_signed) {
  if (bits == 4)
    return is_signed ? dtype::i4 : dtype::u4;
  if (bits == 2)
    return is_signed ? dtype::i2 : dtype::u2;
  return bits == 1 && !is_signed ? dtype::u1 : dtype::composite;
}

template <template <int, bool> class Integer, int Bits, bool Signed>
struct element_traits<Integer<Bits, Signed>,
                      enable_if<is_named<Integer<Bits, Signed>>("cutlass::integer_subbyte") &&
                                narrow_integer(Bits, Signed) != dtype::composite>>
    : leaf_for<Integer<Bits, Signed>, narrow_integer(Bits, Signed)> {};

// CUTLASS packs a narrow type's elements tightly, although an object of that type takes a byte. How
// an "unpacksmem" type lies depends on the memory that it is in.
template <class T>
struct pointed_run<
    T, enable_if<number_named(type_key<T>).is_packed ||
                 is_named<T>("cutlass::integer_subbyte", "cutlass::type_erased_dynamic_float6_t",
                             "cutlass::detail::float_e2m1_unpacksmem_t",
                             "cutlass::detail::float_e2m3_unpacksmem_t",
                             "cutlass::detail::float_e3m2_unpacksmem_t",
                             "cutlass::detail::type_erased_dynamic_float4_unpacksmem_t",
                             "cutlass::detail::type_erased_dynamic_float6_unpacksmem_t")>>
    : identity<
          conditional<is_element<T>, packed<element_dtype<T>(), facts_of(element_dtype<T>()).bits>,
                      unknown_packing>> {};

template <class Part> DEBUG_PRINT_FN constexpr dtype complex_of() {
  switch (leaf_of<Part>::type) {
  case dtype::f16:
    return dtype::c32;
  case dtype::f32:
    return dtype::c64;
  case dtype::f64:
    return dtype::c128;
  default:
    return dtype::composite;
  }
}

// A complex number of any other part is shown as a pair.
template <template <class> class Complex, class Part>
struct element_traits<
    Complex<Part>,
    enable_if<is_named<Complex<Part>>("std::complex", "cuda::std::complex", "thrust::complex",
                                      "cutlass::complex", "c10::complex", "Kokkos::complex",
                                      "matx::matxHalfComplex") &&
              is_element<Part>>>
    : conditional<complex_of<Part>() == dtype::composite, nest<Part, 2>,
                  leaf_for<Complex<Part>, complex_of<Part>()>> {};

// The lanes of float4, uchar3, double4_32a and the like; zero for any other name.
DEBUG_PRINT_FN constexpr int cuda_vector_lanes(text name) {
  u32 size = name.size;
  if (size > 4 && name.data[size - 4] == '_' && name.data[size - 1] == 'a')
    size -= 4;
  if (size < 4 || size > 10 || name.data[size - 1] < '1' || name.data[size - 1] > '4')
    return 0;
  const u32 start = name.data[0] == 'u' ? 1 : 0;
  switch (hash_text(name.data + start, size - 1 - start)) {
  case name_key("char"):
  case name_key("short"):
  case name_key("int"):
  case name_key("long"):
  case name_key("longlong"):
  case name_key("float"):
  case name_key("double"):
    return name.data[size - 1] - '0';
  default:
    return 0;
  }
}

template <class T>
struct element_traits<T, enable_if<sizeof(T) == cuda_vector_lanes(spelling_of<T>()) * sizeof(T::x)>>
    : nest<decltype(T::x), sizeof(T) / sizeof(T::x)> {};

} // namespace debug_print::detail

#endif

// Compiler differences and the basic types.
//
// These headers are injected ahead of the user's first line, so they include no system header:
// that would freeze feature macros, such as _FILE_OFFSET_BITS, before the user defines them.
#ifndef DEBUG_PRINT_DETAIL_ABI_CONFIG_H
#define DEBUG_PRINT_DETAIL_ABI_CONFIG_H

#if __cplusplus < 201703L
#error "debug_print needs C++17 or later; compile with -std=c++17"
#endif

// The version of the calls that the plugin injects.
#define DEBUG_PRINT_INTERFACE 2
#if defined(DEBUG_PRINT_PLUGIN_INTERFACE) && DEBUG_PRINT_PLUGIN_INTERFACE != DEBUG_PRINT_INTERFACE
#error "the debug_print plugin and its headers come from different releases; use one install"
#endif

#if defined(__CUDACC__) || defined(__CUDA__)
#define DEBUG_PRINT_CUDA 1
#define DEBUG_PRINT_HOST_DEVICE __attribute__((host)) __attribute__((device))
#else
#define DEBUG_PRINT_HOST_DEVICE
#endif

#ifdef __CUDA_ARCH__
#define DEBUG_PRINT_FN DEBUG_PRINT_HOST_DEVICE inline __attribute__((always_inline))
#define DEBUG_PRINT_ROLLED _Pragma("unroll 1")
#define DEBUG_PRINT_UNROLLED _Pragma("unroll")
#else
#define DEBUG_PRINT_FN DEBUG_PRINT_HOST_DEVICE inline
#define DEBUG_PRINT_ROLLED
#define DEBUG_PRINT_UNROLLED
#endif
#define DEBUG_PRINT_DEVICE_FN __attribute__((device)) inline __attribute__((always_inline))

// What only the dumping thread runs is out of line, where it takes no registers from the kernel's
// loops. But a call breaks under setmaxnreg and serialises wgmma pipelines, so there is none on the
// targets that have such instructions. Nor is there with relocatable code, whose callees are
// compiled with no regard to the kernel's limit on registers. In a twin, plugin/ptx/ inlines the calls
// just where that is needed.
#ifndef DEBUG_PRINT_INLINE
#ifdef DEBUG_PRINT_PLUGIN_INTERFACE
#define DEBUG_PRINT_INLINE 0
#elif defined(__CUDA_ARCH_SPECIFIC__) || defined(__CUDA_ARCH_FAMILY_SPECIFIC__) ||                 \
    defined(__CUDACC_RDC__) || defined(__CLANG_RDC__) || defined(__CUDA_ARCH_FEAT_SM90_ALL) ||     \
    (defined(__clang__) && __CUDA_ARCH__ + 0 > 900)
#define DEBUG_PRINT_INLINE 1
#else
#define DEBUG_PRINT_INLINE 0
#endif
#endif
#if DEBUG_PRINT_INLINE || !defined(__CUDA_ARCH__)
#define DEBUG_PRINT_COLD_FN DEBUG_PRINT_FN
#else
#define DEBUG_PRINT_COLD_FN [[maybe_unused]] static __attribute__((device, noinline))
#endif

#if defined(__CUDA_ARCH__) &&                                                                      \
    (defined(__CUDACC_DEBUG__) || (defined(__CUDA__) && !defined(__OPTIMIZE__)))
#define DEBUG_PRINT_UNOPTIMIZED
#endif

// With no optimizer, what is inlined keeps all its variables in the caller's frame, and a recursion would
// have them at each level. But in relocatable code, only a kernel's own body leaves breadcrumbs.
#if defined(DEBUG_PRINT_UNOPTIMIZED) && !defined(__CUDACC_RDC__) && !defined(__CLANG_RDC__)
#define DEBUG_PRINT_SITE_FN DEBUG_PRINT_COLD_FN
#else
#define DEBUG_PRINT_SITE_FN DEBUG_PRINT_FN
#endif

// Precedes a template that calls the user's code, which may be host-only or device-only.
#if defined(__NVCC__) && defined(__CUDACC__)
#define DEBUG_PRINT_ANY_SIDE _Pragma("nv_exec_check_disable")
#else
#define DEBUG_PRINT_ANY_SIDE
#endif

#define DEBUG_PRINT_EXPORT __attribute__((visibility("default")))

namespace debug_print {

using index_t = __INT64_TYPE__;

namespace detail {

using u8 = __UINT8_TYPE__;
using u16 = __UINT16_TYPE__;
using u32 = __UINT32_TYPE__;
using u64 = __UINT64_TYPE__;
using i64 = __INT64_TYPE__;

// Device code is compiled twice: without the sites for the kernels' own symbols, and with them for the
// twins. Under nvcc, tools/device_code/cicc.cpp finds the first of these lines by its text.
#if defined(__CUDA_ARCH__) && defined(DEBUG_PRINT_HAS_TWINS) && !defined(DEBUG_PRINT_TRACED_PASS)
constexpr bool sites_are_compiled = false;
#else
constexpr bool sites_are_compiled = true;
#endif

// A constant initializer in a caller does not make this true, and it draws no tautology warning.
DEBUG_PRINT_FN constexpr bool at_compile_time() { return __builtin_is_constant_evaluated(); }

template <class T> DEBUG_PRINT_FN constexpr T smaller(T a, T b) { return b < a ? b : a; }

template <class T> DEBUG_PRINT_FN constexpr T larger(T a, T b) { return a < b ? b : a; }

template <class T> DEBUG_PRINT_FN constexpr T divide_up(T a, T b) { return (a + b - 1) / b; }

// Never zero, which marks a free entry in the device's tables.
DEBUG_PRINT_FN constexpr u64 mix(u64 seed, u64 value) {
  const u64 product = (seed ^ value) * 0x9e3779b97f4a7c15ULL;
  return (product ^ (product >> 29)) | (u64{1} << 63);
}

DEBUG_PRINT_FN constexpr u64 hash_text(const char* text, u64 size, u64 seed = 0) {
  for (u64 i = 0; i < size; ++i)
    seed = mix(seed, static_cast<u8>(text[i]));
  return seed;
}

DEBUG_PRINT_FN constexpr u32 length_of(const char* text) {
  u32 size = 0;
  while (text[size] != '\0')
    ++size;
  return size;
}

} // namespace detail
} // namespace debug_print

#endif

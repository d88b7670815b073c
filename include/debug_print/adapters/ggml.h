// ggml's tensors, in host code.
#ifndef DEBUG_PRINT_ADAPTERS_GGML_H
#define DEBUG_PRINT_ADAPTERS_GGML_H

#include "../tensor_traits.h"

namespace debug_print {

template <class T> struct tensor_traits<T, only_if<is_named<T>("ggml_tensor") && sizeof(T) != 0>> {
  static described_tensor describe(const T& tensor) {
    // By the numbers of ggml_type, which files hold too, since older releases lack some of the names.
    constexpr struct {
      int number;
      dtype type;
    } plain[] = {{0, dtype::f32},  {1, dtype::f16},  {24, dtype::i8},  {25, dtype::i16},
                 {26, dtype::i32}, {27, dtype::i64}, {28, dtype::f64}, {30, dtype::bf16}};
    constexpr struct {
      int number;
      block_format format;
    } quantized[] = {{2, block_format::q4_0},  {3, block_format::q4_1},  {6, block_format::q5_0},
                     {7, block_format::q5_1},  {8, block_format::q8_0},  {9, block_format::q8_1},
                     {10, block_format::q2_K}, {11, block_format::q3_K}, {12, block_format::q4_K},
                     {13, block_format::q5_K}, {14, block_format::q6_K}, {15, block_format::q8_K},
                     {39, block_format::mxfp4}};
    // A backend that repacks or splits a tensor says so in `extra`. Its type then no longer tells
    // what the bytes are.
    const int number = tensor.extra == nullptr ? static_cast<int>(tensor.type) : -1;
    described_tensor result;
    for (const auto& entry : plain)
      result.type = entry.number == number ? entry.type : result.type;
    for (const auto& entry : quantized)
      result.format = entry.number == number ? entry.format : result.format;
    result.data = tensor.data;
    result.name = tensor.name;
    result.rank = sizeof tensor.ne / sizeof tensor.ne[0];
    while (result.rank > 1 && tensor.ne[result.rank - 1] == 1)
      --result.rank;
    for (int axis = 0; axis < result.rank; ++axis) {
      result.shape[axis] = tensor.ne[result.rank - 1 - axis];
      result.byte_stride[axis] = static_cast<index_t>(tensor.nb[result.rank - 1 - axis]);
    }
    return result;
  }
};

} // namespace debug_print

#endif

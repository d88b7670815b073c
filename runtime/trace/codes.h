// The numbers that stand for our enumerators in a trace. A number is never changed or reused; a new
// enumerator fails to compile here until it has one, which also goes in docs/trace-format.md.
#ifndef DEBUG_PRINT_TRACE_CODES_H
#define DEBUG_PRINT_TRACE_CODES_H

#include "core/record.h"

namespace debug_print::runtime::trace {

constexpr u8 no_code = 255;

#define DEBUG_PRINT_CODE(name, code)                                                               \
  case decltype(value)::name:                                                                      \
    return code;
#define DEBUG_PRINT_CODES(type, list)                                                              \
  constexpr u8 code_of(type value) {                                                               \
    switch (value) { list }                                                                        \
    return no_code;                                                                                \
  }
#define X DEBUG_PRINT_CODE

// clang-format off
DEBUG_PRINT_CODES(dtype,
  X(boolean, 0) X(i8, 1) X(i16, 2) X(i32, 3) X(i64, 4) X(u8, 5) X(u16, 6) X(u32, 7) X(u64, 8)
  X(i4, 9) X(u4, 10) X(i2, 11) X(u2, 12) X(u1, 13) X(f16, 14) X(bf16, 15) X(tf32, 16) X(f32, 17)
  X(f64, 18) X(e5m2, 19) X(e4m3, 20) X(e4m3fnuz, 21) X(e5m2fnuz, 22) X(e8m0, 23) X(e2m3, 24)
  X(e3m2, 25) X(e2m1, 26) X(c32, 27) X(c64, 28) X(c128, 29) X(ptr, 30) X(composite, 31)
  X(ue4m3, 32))
DEBUG_PRINT_CODES(moment,
  X(statement, 0) X(init, 1) X(exit, 2) X(write, 3) X(sync, 4) X(argument, 5) X(wait, 6))
DEBUG_PRINT_CODES(memory_space,
  X(none, 0) X(host, 1) X(registers, 2) X(shared, 3) X(global, 4) X(constant, 5) X(tensor, 6))
DEBUG_PRINT_CODES(gather_scope,
  X(none, 0) X(warp, 1) X(block, 2) X(warpgroup, 3))
DEBUG_PRINT_CODES(view_status,
  X(ok, 0) X(null, 1) X(bad_shape, 2) X(too_large, 3) X(beyond_array, 4) X(not_allocated, 5)
  X(beyond_allocation, 6) X(needs_strides, 7) X(other_device, 8) X(not_dense, 9)
  X(undefined_tensor, 10) X(meta_tensor, 11) X(unknown_dtype, 12) X(too_many_axes, 13)
  X(tensor_memory, 14) X(unprintable, 15) X(sparse_tensor, 16) X(lazy_view, 17) \
  X(wrapper_tensor, 18) X(unknown_version, 19) X(owner_may_be_gone, 20) X(unfit_for_swizzle, 21)
  X(too_many_offsets, 22) X(uneven_tensors, 23) X(tensors_may_be_freed, 24)
  X(unfit_for_fragment, 25) X(barrier_elsewhere, 26) X(unknown_columns, 27)
  X(unfit_for_blocks, 32) X(unfit_scales, 33) X(unread_scales, 34) X(unfit_mask, 35)
  X(uneven_strides, 36) X(unchecked, 40))
// clang-format on

#undef X
#undef DEBUG_PRINT_CODES
#undef DEBUG_PRINT_CODE

// The other kinds stay inside the channel.
constexpr u8 code_of(record_kind kind) {
  if (kind == record_kind::tensor)
    return 0;
  if (kind == record_kind::mark)
    return 1;
  return kind == record_kind::call ? 2 : no_code;
}

template <class Enum> constexpr std::optional<Enum> from_code(u64 code) {
  for (u8 value = 0; code < no_code && value < no_code; ++value)
    if (code_of(static_cast<Enum>(value)) == code)
      return static_cast<Enum>(value);
  return std::nullopt;
}

} // namespace debug_print::runtime::trace

#endif

// DEBUG_PRINT_TRIGGER: what counts as an offending value, and how much is shown around one.
#ifndef DEBUG_PRINT_DETAIL_ABI_TRIGGER_H
#define DEBUG_PRINT_DETAIL_ABI_TRIGGER_H

#include "selection.h"

namespace debug_print::detail {

struct trigger_rule {
  bool active = false;
  bool on_nan = false;
  bool checks_unwritten = false; // also storage that may not have been written yet
  // A magnitude above this offends. As bits, whose order is that of the values.
  u64 bound = u64{0x7ff} << 52;

  DEBUG_PRINT_FN bool applies_to(const record_header& header) const {
    return (facts_of(header.type).holds_floats() || (header.flags & has_float_fields) != 0) &&
           (checks_unwritten || (header.flags & may_be_unwritten) == 0);
  }

  DEBUG_PRINT_FN bool is_offended_by(dtype_facts type, u64 bits) const {
    const u64 magnitude = bit_copy<u64>(decode_float(type, bits)) & low_bits(63);
    return magnitude > u64{0x7ff} << 52 ? on_nan : magnitude > bound;
  }

  // For a type that holds_floats(). Each part of a complex number counts by itself; a loop over
  // them would cost an inline site eight registers.
  DEBUG_PRINT_FN bool is_offended_by(dtype_facts type, const quad& item) const {
    if (type.is_float())
      return is_offended_by(type, item.low);
    if (type.bits == 128)
      return is_offended_by(facts_of(dtype::f64), item.low) ||
             is_offended_by(facts_of(dtype::f64), item.high);
    const dtype_facts part = type.bits == 64 ? facts_of(dtype::f32) : facts_of(dtype::f16);
    return is_offended_by(part, item.low) || is_offended_by(part, item.low >> part.bits);
  }

  // For a composite's packed values; see composite.h.
  DEBUG_PRINT_FN bool is_offended_by(text schema, const u8* values) const {
    DEBUG_PRINT_ROLLED
    for (const char* next = schema.data; next != schema.data + schema.size;) {
      const char escape = *next++;
      if (escape != schema_value && escape != schema_array)
        continue;
      const dtype_facts type = facts_of(static_cast<dtype>(*next++));
      const u32 count = escape == schema_array ? bit_copy<u32>(*next) : 1;
      next += escape == schema_array ? sizeof count : 0;
      DEBUG_PRINT_ROLLED
      for (u32 i = 0; i < count; ++i, values += type.bytes())
        if (type.holds_floats() && is_offended_by(type, load_bytes(values, type.bytes())))
          return true;
    }
    return false;
  }
};

// Narrows the selection to the neighbours of the element at a row-major position in it.
DEBUG_PRINT_FN element_counts focus_on(record_header& header, axis* axes, u64 position, i64 reach) {
  u64 kept = 1;
  header.offender = 0;
  header.flags |= has_offender;
  DEBUG_PRINT_ROLLED
  for (int i = header.rank - 1; i >= 0; --i) {
    axis& a = axes[i];
    const u64 outer = quotient(position, static_cast<u64>(a.count));
    const auto ordinal = static_cast<i64>(position - (outer * static_cast<u64>(a.count)));
    const i64 before = smaller(ordinal, reach);
    position = outer;
    a.start += (ordinal - before) * a.step;
    a.kept = a.count = before + smaller(a.count - ordinal, reach + 1);
    header.offender += static_cast<u64>(before) * kept;
    kept *= static_cast<u64>(a.kept);
  }
  return {kept, kept, false};
}

} // namespace debug_print::detail

#endif

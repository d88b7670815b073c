// DEBUG_PRINT_TRIGGER: what counts as an offending value, and how much is shown around one.
#ifndef DEBUG_PRINT_DETAIL_ABI_TRIGGER_H
#define DEBUG_PRINT_DETAIL_ABI_TRIGGER_H

#include "selection.h"

namespace debug_print::detail {

DEBUG_PRINT_FN bool has_floats(const record_header& header) {
#define DEBUG_PRINT_BIT(name, ...) | (u64{facts_of(dtype::name).holds_floats()} << u32(dtype::name))
  constexpr u64 float_types = 0 DEBUG_PRINT_DTYPES(DEBUG_PRINT_BIT);
#undef DEBUG_PRINT_BIT
  return (float_types >> (u32(header.type) % 64) & 1) != 0 ||
         (header.flags & has_float_fields) != 0;
}

struct trigger_rule {
  bool active = false;
  bool on_nan = false;
  bool checks_unwritten = false; // also storage that may not have been written yet
  bool stops_at_first = false;   // of a launch's offenders at the sites of wildcards
  // A magnitude above this offends. As bits, whose order is that of the values.
  u64 bound = u64{0x7ff} << 52;

  DEBUG_PRINT_FN bool trusts_storage(const record_header& header) const {
    return checks_unwritten || (header.flags & may_be_unwritten) == 0;
  }

  DEBUG_PRINT_FN bool applies_to(const record_header& header) const {
    return has_floats(header) && trusts_storage(header);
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
    const dtype_facts part = facts_of(part_of(type));
    return is_offended_by(part, item.low) ||
           is_offended_by(part, part.bits == 64 ? item.high : item.low >> part.bits);
  }

  // For a composite's packed values; see schema.h.
  DEBUG_PRINT_FN bool is_offended_by(text schema, const u8* values) const {
    DEBUG_PRINT_ROLLED
    for (u32 at = 0; at != schema.size;) {
      const schema_piece piece = piece_at(schema, at);
      const dtype_facts type = facts_of(piece.type);
      at += piece.size;
      DEBUG_PRINT_ROLLED
      for (u32 i = 0; i < piece.count; ++i, values += type.bytes())
        if (type.holds_floats() && is_offended_by(type, load_bytes(values, type.bytes())))
          return true;
    }
    return false;
  }
};

// What a trigger has met on the device. To count the values would take an atomic in every thread.
enum trigger_note : u8 {
  checked_values,
  skipped_unwritten,
  skipped_integers,
  skipped_unreadable,
  skipped_large, // by a thread that leaves them to the grid's first
  trigger_note_kinds,
};

DEBUG_PRINT_FN trigger_note note_for(const trigger_rule& trigger, const record_header& header) {
  if (header.status != view_status::ok)
    return skipped_unreadable;
  if (!has_floats(header))
    return skipped_integers;
  return trigger.trusts_storage(header) ? checked_values : skipped_unwritten;
}

// The magnitudes up to which no value needs a closer look. With no trigger they are negative.
struct quiet_range {
  u32 has_trigger;
  float floats;
  double doubles;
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

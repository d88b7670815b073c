// Writes single values.
#ifndef DEBUG_PRINT_CORE_VALUE_TEXT_H
#define DEBUG_PRINT_CORE_VALUE_TEXT_H

#include "core/record.h"
#include "core/text_buffer.h"

namespace debug_print::runtime {

enum class notation : u8 {
  fitting, // fixed, unless that would hide the value or sprawl
  fixed,   // as printf's %f
  scientific,
  hex, // the bits
};

struct number_style {
  notation how = notation::fitting;
  int precision = 4; // or exact_precision, which overrides `fixed` and `scientific`
};

// Whether `precision` decimals would show too little of the value, or too many digits.
bool needs_scientific(double value, int precision);
bool needs_scientific(dtype type, std::span<const u8> item, int precision);

void write_real(text_buffer& out, double value, bool is_double, number_style style);

// Any type but dtype::composite.
void write_value(text_buffer& out, dtype type, std::span<const u8> item, number_style style);

// Fills a schema with values. A value that `values` is too short for is shown as a question mark.
void write_composite(text_buffer& out, std::string_view schema, std::span<const u8> values,
                     number_style style);

void write_item(text_buffer& out, const record& r, u64 position, number_style style);

// Consecutive items between commas, each padded on the left to `width`.
void write_row(text_buffer& out, const record& r, u64 first, u64 count, number_style style,
               size_t width);

// Whether the record holds only floats that are no wider than `float`: the bulk of what is printed.
inline bool is_short_float(const record& r) {
  return facts_of(r.type).is_float() && r.type != dtype::f64 && r.owners.empty();
}

inline double short_float_at(const record& r, u64 position) {
  if (r.type == dtype::f32)
    return bit_copy<float>(r.elements.view[position * sizeof(float)]);
  return decode_float(facts_of(r.type), bits_in(r.item(position)));
}

// Control characters become escapes, so that a name cannot break a line or drive a terminal.
void write_name(text_buffer& out, std::string_view name);

} // namespace debug_print::runtime

#endif

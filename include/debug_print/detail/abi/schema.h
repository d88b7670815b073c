// A composite's schema: its text, with an escape where each value stands.
#ifndef DEBUG_PRINT_DETAIL_ABI_SCHEMA_H
#define DEBUG_PRINT_DETAIL_ABI_SCHEMA_H

#include "dtype.h"
#include "type_name.h"

namespace debug_print::detail {

constexpr char schema_value = '\x01'; // followed by a dtype
constexpr char schema_array = '\x02'; // followed by a dtype and a 32-bit count
constexpr char schema_separator = '\x03';
// Followed by two arrays: 1 and a tensor's extents, or -1 if it was not read; and room for its values.
constexpr char schema_tensor = '#';
constexpr char schema_quote = '"'; // around an array of bytes that is text
// Starts a layout's schema that holds names instead, between NULs. Its values are a values_beside.
constexpr char schema_beside = '\x04';

// The scalars that a trigger shows beside an offender.
struct values_beside {
  static constexpr u32 capacity = 16;
  u64 types[2]; // a byte for each; dtype::composite if the variable is no scalar
  u64 bits[capacity];
};

// Ahead of a descriptor's bits. The runtime replaces both with its fields.
#define DEBUG_PRINT_SCHEMA_TENSOR_MAP "<tensor map>"
#define DEBUG_PRINT_SCHEMA_WGMMA "<wgmma>"

// One character of the text, or one escape.
struct schema_piece {
  u32 size;  // in the schema
  u32 count; // of values; for a character, zero
  dtype type;
  bool is_array;

  DEBUG_PRINT_FN bool is_escape() const { return size != 1; }
};

// The piece that starts at `at`. An escape that the schema's end cuts short counts as a character.
DEBUG_PRINT_FN schema_piece piece_at(text schema, u32 at) {
  const char* const next = schema.data + at;
  const bool is_array = *next == schema_array;
  const u32 size = is_array ? 2 + sizeof(u32) : 2;
  if ((!is_array && *next != schema_value) || schema.size - at < size)
    return {1, 0, dtype::composite, false};
  return {size, is_array ? bit_copy<u32>(next[2]) : 1, static_cast<dtype>(next[1]), is_array};
}

} // namespace debug_print::detail

#endif

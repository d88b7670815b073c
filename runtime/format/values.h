// Writes a tensor's values in brackets.
#ifndef DEBUG_PRINT_FORMAT_VALUES_H
#define DEBUG_PRINT_FORMAT_VALUES_H

#include "core/options.h"
#include "core/text_buffer.h"

namespace debug_print::runtime {

// Aligned, a row a line, as NumPy does. Returns whether anything was elided.
bool write_nested(text_buffer& out, const record& r, const option_values& options);

// On one line, each value followed by a comma.
void write_compact(text_buffer& out, const record& r, const option_values& options);

} // namespace debug_print::runtime

#endif

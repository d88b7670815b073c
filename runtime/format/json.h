// The `json` format: a line for each record.
#ifndef DEBUG_PRINT_FORMAT_JSON_H
#define DEBUG_PRINT_FORMAT_JSON_H

#include "core/record.h"
#include "core/text_buffer.h"

namespace debug_print::runtime {

// One object, with no newline. Values are exact, and never elided.
void write_json(text_buffer& out, const record& r);

// The same without the values and the closing brace.
void start_json(text_buffer& out, const record& r);

// With its quotes. A byte that is not UTF-8 becomes U+FFFD.
void write_json_string(text_buffer& out, std::string_view words);

} // namespace debug_print::runtime

#endif

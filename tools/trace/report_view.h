// One record, or one pair, as the report's page shows it.
#ifndef DEBUG_PRINT_TOOLS_TRACE_REPORT_VIEW_H
#define DEBUG_PRINT_TOOLS_TRACE_REPORT_VIEW_H

#include "trace/compare/compare.h"

namespace debug_print::tools {

// As record::statistics(), but faster.
std::optional<summary> statistics_of(const record& r);

// Writes members of a JSON object, each followed by a comma. With `values`, `r` is its A, and the
// maps show B and the error too.
void write_view(text_buffer& out, const record& r, const comparer* values, bool small);

void write_field(text_buffer& out, std::string_view key, std::string_view words);

} // namespace debug_print::tools

#endif

// Joins the parts of a tensor that several ranks hold.
#ifndef DEBUG_PRINT_TOOLS_TRACE_PAIR_SHARDS_H
#define DEBUG_PRINT_TOOLS_TRACE_PAIR_SHARDS_H

#include "trace/read/files.h"

namespace debug_print::tools {

// Why they cannot be joined, or nothing. A negative axis counts from the last.
std::string obstacle_to_joining(std::span<const record> shards, i64 along);

record joined(std::span<const record> shards, i64 along);

} // namespace debug_print::tools

#endif

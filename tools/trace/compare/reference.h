// Finds the records of a run that the arrays of a .npy or .npz file stand for.
#ifndef DEBUG_PRINT_TOOLS_TRACE_COMPARE_REFERENCE_H
#define DEBUG_PRINT_TOOLS_TRACE_COMPARE_REFERENCE_H

#include "trace/compare/pairing.h"

namespace debug_print::tools {

bool is_reference(std::string_view path);

// The run is A. Records that no array stands for are not visited.
void pair_with_reference(trace_set& traces, const std::string& path, const record_filters& filters,
                         const pair_visitor& visit);

} // namespace debug_print::tools

#endif

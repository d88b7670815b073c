// Names a trace's tensors as the arrays of an archive.
#ifndef DEBUG_PRINT_TOOLS_TRACE_ARRAYS_ARRAY_NAMES_H
#define DEBUG_PRINT_TOOLS_TRACE_ARRAYS_ARRAY_NAMES_H

#include "trace/read/trace_set.h"

namespace debug_print::tools {

struct named_array {
  std::string key; // unique, and safe as a file's name
  record_location where;
  program_order order;
};

// The tensors that have elements and that `wanted` accepts, in the order of the trace. A key is the
// tensor's name, followed by whichever labels differ among the tensors of that name.
std::vector<named_array> name_arrays(trace_set& traces,
                                     const std::function<bool(const record&)>& wanted);

} // namespace debug_print::tools

#endif

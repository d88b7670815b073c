// Finds the records of a run that reference arrays stand for.
#ifndef DEBUG_PRINT_TOOLS_TRACE_PAIR_REFERENCE_H
#define DEBUG_PRINT_TOOLS_TRACE_PAIR_REFERENCE_H

#include "trace/pair/matches.h"

namespace debug_print::tools {

// An array's location has its index as the offset. Records that no array stands for are left out.
match_list match_arrays(trace_set& traces, const array_file& arrays, bool arrays_are_a,
                        const pairing_options& options);

// The array as the record would hold it: in its type, if the array has only bits, and in its slice.
record fitted(record array, const record& to, const array_options& options);

} // namespace debug_print::tools

#endif

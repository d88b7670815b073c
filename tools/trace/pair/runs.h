// Finds the records of two runs that stand for each other.
#ifndef DEBUG_PRINT_TOOLS_TRACE_PAIR_RUNS_H
#define DEBUG_PRINT_TOOLS_TRACE_PAIR_RUNS_H

#include "trace/pair/matches.h"

namespace debug_print::tools {

match_list match_runs(trace_set& a, trace_set& b, const pairing_options& options);

} // namespace debug_print::tools

#endif

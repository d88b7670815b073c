// Says what shape an error has, since that points at the bug.
#ifndef DEBUG_PRINT_TOOLS_TRACE_COMPARE_PATTERN_H
#define DEBUG_PRINT_TOOLS_TRACE_COMPARE_PATTERN_H

#include "trace/compare/measure.h"

namespace debug_print::tools {

struct pattern {
  std::string_view kind; // for scripts
  std::string words;
};

// How A follows from B as a whole: transposed, shifted, scaled or offset. `noise` is the relative
// error that may remain.
std::vector<pattern> find_relations(const comparer& values, double noise);

// Where the differing elements lie, if they fill one regular region. Under a `noise` other than zero,
// they are those that stand out from it.
std::optional<pattern> find_region(const comparer& values, const verdict& v, double noise);

} // namespace debug_print::tools

#endif

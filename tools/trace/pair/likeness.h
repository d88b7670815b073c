// Pairs records by their values, where their order depends on how host threads were scheduled.
#ifndef DEBUG_PRINT_TOOLS_TRACE_PAIR_LIKENESS_H
#define DEBUG_PRINT_TOOLS_TRACE_PAIR_LIKENESS_H

#include "trace/read/console.h"

namespace debug_print::tools {

// A few of a record's values, spread over it.
struct sketch {
  explicit sketch(const record& r);

  u64 elements;
  std::vector<double> values;
};

// Pairs of an index into `a` and one into `b`, the most alike first, until either side is used up.
std::vector<std::pair<size_t, size_t>> pair_by_likeness(std::span<const sketch> a,
                                                        std::span<const sketch> b);

} // namespace debug_print::tools

#endif

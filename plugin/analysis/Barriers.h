// Finds the block barriers of a scope: those that all threads reach at the same place.
#ifndef DEBUG_PRINT_PLUGIN_ANALYSIS_BARRIERS_H
#define DEBUG_PRINT_PLUGIN_ANALYSIS_BARRIERS_H

#include "analysis/Instructions.h"

namespace debug_print::plugin {

struct Barrier {
  Span Call;
  bool HasResult;
  Span Group; // if not empty, it is a barrier only if this is a thread block or a cluster
  bool SpansCluster = false;
};

// A call counts if every function that it may mean ends with such a barrier.
std::vector<Barrier> findBarriers(const Tokens &T, Instructions &Code, Span Scope);

} // namespace debug_print::plugin

#endif

// Finds the block barriers of a scope.
#ifndef DEBUG_PRINT_PLUGIN_ANALYSIS_BARRIERS_H
#define DEBUG_PRINT_PLUGIN_ANALYSIS_BARRIERS_H

#include "syntax/Outline.h"

namespace debug_print::plugin {

struct Barrier {
  Span Call;
  bool HasResult;
  Span Group; // if not empty, it is a barrier only if this is a thread block or a cluster
  bool SpansCluster = false;
};

std::vector<Barrier> findBarriers(const Tokens &T, Span Scope);

} // namespace debug_print::plugin

#endif

// Finds where a scope waits for other threads or for a copy: on an mbarrier, on a pipeline, or at a
// barrier that is written in PTX. Barriers.h has __syncthreads and its kin.
#ifndef DEBUG_PRINT_PLUGIN_ANALYSIS_WAITS_H
#define DEBUG_PRINT_PLUGIN_ANALYSIS_WAITS_H

#include "analysis/Instructions.h"

namespace debug_print::plugin {

// Of a kind that blocks(). The operands may name a local of `Whole`, if that is a loop.
struct Wait : Issued {
  Statement Whole; // that blocks: the asm or the call, or the loop that repeats a poll
};

// One for each statement, in order.
std::vector<Wait> findWaits(const Tokens &T, Instructions &Code, Span Scope);

// Whether a callee in the scope may wait in code that this pass of the preprocessor has left out.
bool mayWaitUnseen(const Tokens &T, Span Scope);

} // namespace debug_print::plugin

#endif

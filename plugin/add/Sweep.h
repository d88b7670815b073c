// The sites of wildcards: after each declaration with a value, and after each assignment.
//
// None of them declares a name that outlives its statement, or is an error where it cannot be placed.
// detail/inject/sweep.h has what they call.
#ifndef DEBUG_PRINT_PLUGIN_ADD_SWEEP_H
#define DEBUG_PRINT_PLUGIN_ADD_SWEEP_H

#include "add/Pattern.h"
#include "emit/Writer.h"

namespace debug_print::plugin {

// Returns a token for each site, in its function's body. An annotated variable gets none.
std::vector<Index> sweep(Unit &U, llvm::ArrayRef<Pattern> Patterns);

} // namespace debug_print::plugin

#endif

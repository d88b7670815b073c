// The breadcrumbs of --add-waits: ahead of and after each statement that waits for another thread.
// detail/inject/crumb.h has what they expand to.
#ifndef DEBUG_PRINT_PLUGIN_ADD_ADDEDWAITS_H
#define DEBUG_PRINT_PLUGIN_ADD_ADDEDWAITS_H

#include "add/Pattern.h"
#include "emit/Writer.h"

namespace debug_print::plugin {

// Returns a token of each wait, and says which patterns select none. The host's pass has none.
std::vector<Index> markWaits(Unit &U, llvm::ArrayRef<Pattern> Patterns);

} // namespace debug_print::plugin

#endif

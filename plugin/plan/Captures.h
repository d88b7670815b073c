// Keeps annotations from changing what a lambda captures by default, and in which order.
#ifndef DEBUG_PRINT_PLUGIN_PLAN_CAPTURES_H
#define DEBUG_PRINT_PLUGIN_PLAN_CAPTURES_H

#include "emit/Writer.h"

namespace debug_print::plugin {

// Call it ahead of all other planning, so that its text leads.
void keepCaptures(Unit &U, llvm::ArrayRef<Annotation> Annotations);

} // namespace debug_print::plugin

#endif

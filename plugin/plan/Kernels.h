// Tells whether a file's device code needs a second compilation, with its sites.
#ifndef DEBUG_PRINT_PLUGIN_PLAN_KERNELS_H
#define DEBUG_PRINT_PLUGIN_PLAN_KERNELS_H

#include "syntax/Tokens.h"

namespace debug_print::plugin {

// False only if the function that holds the annotation is surely the host's.
bool mayRunOnDevice(const Tokens &T, Index Annotation);

} // namespace debug_print::plugin

#endif

// The dumps after statements that may write a variable.
#ifndef DEBUG_PRINT_PLUGIN_PLAN_WRITES_H
#define DEBUG_PRINT_PLUGIN_PLAN_WRITES_H

#include "plan/Moments.h"

namespace debug_print::plugin {

void followWrites(Watched &V);

} // namespace debug_print::plugin

#endif

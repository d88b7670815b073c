// The dumps after block barriers.
#ifndef DEBUG_PRINT_PLUGIN_PLAN_SYNCS_H
#define DEBUG_PRINT_PLUGIN_PLAN_SYNCS_H

#include "plan/Moments.h"

namespace debug_print::plugin {

void followBarriers(Watched &V);

} // namespace debug_print::plugin

#endif

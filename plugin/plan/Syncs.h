// The dumps after block barriers.
#ifndef DEBUG_PRINT_PLUGIN_PLAN_SYNCS_H
#define DEBUG_PRINT_PLUGIN_PLAN_SYNCS_H

#include "plan/Moments.h"

namespace debug_print::plugin {

// Picks the barriers and the waits to dump at. Returns whether, by default, the waits take the place of
// all other moments, as they do for memory that TMA fills.
bool chooseSyncs(Watched &V);

void followBarriers(Watched &V);

} // namespace debug_print::plugin

#endif

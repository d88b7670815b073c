// The `exit` dumps that come early, because the values would be gone at the end of the scope.
#ifndef DEBUG_PRINT_PLUGIN_PLAN_RELEASES_H
#define DEBUG_PRINT_PLUGIN_PLAN_RELEASES_H

#include "plan/Moments.h"

namespace debug_print::plugin {

void followReleases(Watched &V);

} // namespace debug_print::plugin

#endif

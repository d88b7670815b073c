// The end of a variable's scope, where no guard can see to it.
//
// nvcc ignores cleanup functions on the device, and a C++17 constexpr function may have no variable
// with a destructor. There, each way out of the scope gets a call of its own.
#ifndef DEBUG_PRINT_PLUGIN_PLAN_EXITS_H
#define DEBUG_PRINT_PLUGIN_PLAN_EXITS_H

#include "plan/Moments.h"

namespace debug_print::plugin {

bool lacksGuards(const Watched &V);

// Dumps `exit` at a jump, or at the statement that gives ({ ... }) its value.
bool leaveWith(Watched &V, const Statement &S, ExitRule Rule);

// Dumps `exit` on each way out of these statements.
void followExits(Watched &V, Span Within, ExitRule Rule);

} // namespace debug_print::plugin

#endif

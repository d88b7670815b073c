// Instruments annotations on statements.
#ifndef DEBUG_PRINT_PLUGIN_PLAN_STATEMENTS_H
#define DEBUG_PRINT_PLUGIN_PLAN_STATEMENTS_H

#include "emit/Writer.h"

namespace debug_print::plugin {

// [[debug_print(a, b)]];
void instrumentExpressions(Unit &U, const Annotation &A, const Statement &S);

// [[debug_print]] f(a, b);
void instrumentCall(Unit &U, const Annotation &A, const Statement &S);

} // namespace debug_print::plugin

#endif

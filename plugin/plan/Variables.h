// Finds where the watches of annotated variables can be declared, for each kind of declaration.
#ifndef DEBUG_PRINT_PLUGIN_PLAN_VARIABLES_H
#define DEBUG_PRINT_PLUGIN_PLAN_VARIABLES_H

#include "plan/Watch.h"

namespace debug_print::plugin {

// Each takes the annotated variables of one declaration, in order. False if a macro is in the way.

bool instrumentLocals(Unit &U, llvm::ArrayRef<Subject> Variables, const Statement &Declaration);

// `Clause` is the declaration, within the parentheses of an if, switch, while or for.
bool instrumentControlVariables(Unit &U, llvm::ArrayRef<Subject> Variables, Span Clause);

// The parameters of a function, a lambda or a handler.
bool instrumentParameters(Unit &U, llvm::ArrayRef<Subject> Variables, Index Paren);

} // namespace debug_print::plugin

#endif

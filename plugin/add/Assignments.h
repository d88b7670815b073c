// The statements that give something a value, and where a wildcard checks that value.
#ifndef DEBUG_PRINT_PLUGIN_ADD_ASSIGNMENTS_H
#define DEBUG_PRINT_PLUGIN_ADD_ASSIGNMENTS_H

#include "add/Survey.h"

namespace debug_print::plugin {

struct Assignment {
  Span Target;
  Index Root;  // the name that the target starts from
  Span Value;  // empty for ++ and --
  bool Stores; // the value is the last argument of a call such as __stcs or atomicAdd
};

// None unless the whole statement is one, whose result can be read without harm.
std::optional<Assignment> assignmentIn(const Tokens &T, const Statement &S);

// A sum that has gone bad stays so, and a test for each term would cost more than the term. So it is
// checked once, after this loop. An array's is the outermost loop that only adds to it; a scalar's, the
// outermost that does nothing else.
std::optional<Statement> summingLoop(const Tokens &T, const Variable &Sum, const Statement &S);

// The smallest statement of the loop that holds all the terms.
Index startOfTerms(const Tokens &T, const Variable &Sum, const Statement &Loop);

// Whether a pragma may forbid a change to the statement that starts here, such as a call in it.
bool isBoundByPragma(const Tokens &T, Index Begin);

} // namespace debug_print::plugin

#endif

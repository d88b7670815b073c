// Finds the arguments of a call that is logged, and how each can be read without a trace.
#ifndef DEBUG_PRINT_PLUGIN_ANALYSIS_CALLS_H
#define DEBUG_PRINT_PLUGIN_ANALYSIS_CALLS_H

#include "analysis/Callees.h"

namespace debug_print::plugin {

// The parenthesis of the call that the annotation means: the statement's outermost, or the one that
// is handed to a macro such as CUDA_CHECK. None if a macro hides it.
Index findLoggedCall(const Tokens &T, Index Annotation, Span Call);

// The arguments that have a value which the call's own text does not show.
std::vector<Span> loggedArguments(const Tokens &T, Callees &Functions, Index Paren);

// A variable, its field or address, or a literal.
bool isName(const Tokens &T, Span Argument);

// Whether it seems to be a bit-field, a packed field, or a constant that has no definition.
bool mayRefuseReference(const Tokens &T, Span Argument);

// Whether the callee may need it to be a constant, as a built-in or a null pointer does.
bool mayHaveToBeConstant(const Tokens &T, Callees &Functions, Span Argument, Index Paren);

// Whether decltype accepts it.
bool canBeUnevaluated(const Tokens &T, Span Argument);

// Whether each function of the callee's name takes the argument by reference.
bool isTakenByReference(const Tokens &T, Callees &Functions, Span Argument, Index Paren);

// Whether evaluating the argument once more, ahead of the statement, would change nothing.
bool canReadAhead(const Tokens &T, Span Argument, Span Call, Index Paren);

} // namespace debug_print::plugin

#endif

// What one path does, whichever variable it starts from.
#ifndef DEBUG_PRINT_PLUGIN_ANALYSIS_USES_H
#define DEBUG_PRINT_PLUGIN_ANALYSIS_USES_H

#include "analysis/Effects.h"

namespace debug_print::plugin {

// A free or a move of what the path leads to.
std::optional<Effect> releaseBy(const Tokens &T, Callees &Functions, const Path &P);

// Whether the path is a standard container's call that destroys or moves its elements.
bool invalidatesElements(const Tokens &T, const Path &P);

// `stream >> x` and Eigen's `m << 1, 2`, as opposed to shifts, are statements or conditions.
bool isStreamed(const Tokens &T, const Path &P);

// Whether a name in the span contains one of these.
bool hasWordWith(const Tokens &T, Span S, std::initializer_list<StringRef> Parts);

} // namespace debug_print::plugin

#endif

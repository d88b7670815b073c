// Where in a variable's scope injected code can name its watch.
#ifndef DEBUG_PRINT_PLUGIN_ANALYSIS_REACH_H
#define DEBUG_PRINT_PLUGIN_ANALYSIS_REACH_H

#include "syntax/Declarations.h"

namespace debug_print::plugin {

class Reach {
public:
  Reach(const Tokens &T, const Declarator &Variable, Span Scope);

  bool includes(Index I) const;

  // The body of the innermost lambda or local class, within the scope, that holds a token.
  Index enclosingLambda(Index I) const;

  // What a named lambda does out of the watch's reach is followed where the lambda is used.
  // With `LeavesLambdas`, no lambda counts as in reach.
  std::vector<Index> occasionsOf(Index I, bool LeavesLambdas = false) const;

  // Tries the statement at a token, then those around it, until one is outside macros and in reach.
  bool tryAround(Index I, llvm::function_ref<bool(const Statement &)> Add) const;

private:
  bool mayOutliveWatch(Index Lambda) const;

  const Tokens &T;
  const Declarator &Variable;
  Span Scope;
  std::vector<Span> Hidden; // where another watch has this one's name
};

} // namespace debug_print::plugin

#endif

// Reports the diagnostics that Diagnostics.def lists.
#ifndef DEBUG_PRINT_PLUGIN_SYNTAX_DIAGNOSTICS_H
#define DEBUG_PRINT_PLUGIN_SYNTAX_DIAGNOSTICS_H

#include "syntax/Tokens.h"

#include <set>

namespace debug_print::plugin {

enum class Diag {
#define DIAGNOSTIC(Name, ...) Name,
#include "syntax/Diagnostics.def"
};

unsigned diagnosticId(clang::DiagnosticsEngine &Engine, Diag Kind);

class Reporter {
public:
  Reporter(const Tokens &T, bool HasHostPass) : T(T), HasHostPass(HasHostPass) {}

  // Each is given once, however often its macro is expanded and however many GPUs are targeted.
  void report(Index At, Diag Kind, std::initializer_list<std::string> Arguments = {});

  // Whether a GPU's pass gives the warnings about this place. The host's does, if it sees it.
  bool warnsInDevicePass(Index At) const { return !HasHostPass || T.dependsOnArchitecture(At); }

private:
  const Tokens &T;
  bool HasHostPass;
  std::set<std::pair<SourceLocation, Diag>> Given;
};

} // namespace debug_print::plugin

#endif

// Reports the diagnostics that Diagnostics.def lists.
#ifndef DEBUG_PRINT_PLUGIN_DIAGNOSTICS_H
#define DEBUG_PRINT_PLUGIN_DIAGNOSTICS_H

#include "Tokens.h"

#include <set>

namespace debug_print::plugin {

enum class Diag {
#define DIAGNOSTIC(Name, ...) Name,
#include "Diagnostics.def"
};

unsigned diagnosticId(clang::DiagnosticsEngine &Engine, Diag Kind);

class Reporter {
public:
  explicit Reporter(const Tokens &T) : T(T) {}

  // Each is given once, however often its macro is expanded and however many GPUs are targeted.
  void report(Index At, Diag Kind, std::initializer_list<std::string> Arguments = {});

private:
  const Tokens &T;
  std::set<std::pair<SourceLocation, Diag>> Given;
};

} // namespace debug_print::plugin

#endif

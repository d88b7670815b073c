#include "Diagnostics.h"

#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace debug_print::plugin {

void Reporter::report(Index At, Diag Kind, std::initializer_list<std::string> Arguments) {
  const Preprocessor &PP = T.preprocessor();
  DiagnosticsEngine &Engine = PP.getDiagnostics();
  unsigned Id = 0;
  bool IsWarning = false;
  switch (Kind) {
#define DIAGNOSTIC(Name, Level, Text)                                                              \
  case Diag::Name:                                                                                 \
    IsWarning = StringRef(#Level) == "Warning";                                                    \
    Id = Engine.getCustomDiagID(DiagnosticsEngine::Level, Text);                                   \
    break;
#include "Diagnostics.def"
  }
  // An error ends the build at the first pass. A warning is left to the host's, if that sees it.
  if (IsWarning && PP.getLangOpts().CUDAIsDevice && !T.dependsOnArchitecture(At))
    return;
  if (!Given.emplace(PP.getSourceManager().getSpellingLoc(T.loc(At)), Kind).second)
    return;
  const DiagnosticBuilder Builder = Engine.Report(T.loc(At), Id);
  for (const std::string &Argument : Arguments)
    Builder << Argument;
}

} // namespace debug_print::plugin

#include "syntax/Diagnostics.h"

#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace debug_print::plugin {
namespace {

struct DiagnosticSpec {
  DiagnosticIDs::Level Level;
  StringRef Text;
};

// In the order of Diag.
constexpr DiagnosticSpec Specs[] = {
#define DIAGNOSTIC(Name, Level, Text) {DiagnosticIDs::Level, Text},
#include "syntax/Diagnostics.def"
};

} // namespace

unsigned diagnosticId(DiagnosticsEngine &Engine, Diag Kind) {
  const DiagnosticSpec &Spec = Specs[static_cast<size_t>(Kind)];
  return Engine.getDiagnosticIDs()->getCustomDiagID(Spec.Level, Spec.Text);
}

void Reporter::report(Index At, Diag Kind, std::initializer_list<std::string> Arguments) {
  const Preprocessor &PP = T.preprocessor();
  DiagnosticsEngine &Engine = PP.getDiagnostics();
  const unsigned Id = diagnosticId(Engine, Kind);
  const bool IsWarning =
      Specs[static_cast<size_t>(Kind)].Level == DiagnosticIDs::Warning || Kind == Diag::SideEffect;
  // An error ends the build at the first pass.
  if (IsWarning && PP.getLangOpts().CUDAIsDevice && !warnsInDevicePass(At))
    return;
  if (!Given.emplace(PP.getSourceManager().getSpellingLoc(T.loc(At)), Kind).second)
    return;
  const DiagnosticBuilder Builder = Engine.Report(T.loc(At), Id);
  for (const std::string &Argument : Arguments)
    Builder << Argument;
}

} // namespace debug_print::plugin

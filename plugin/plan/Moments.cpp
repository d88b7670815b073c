#include "plan/Moments.h"

namespace debug_print::plugin {
namespace {

void chooseMoments(Watched &V) {
  const Tokens &T = V.T;
  const Annotation &A = V.Variable.Attributes;
  const Declarator &D = V.Variable.Decl;
  const bool IsShared = hasCudaAttribute(T, D.Specifiers, "shared");
  V.When = A.At;
  if (!A.has(Attribute::At)) {
    V.When.Sync = IsShared;
    V.When.Init = !IsShared && (V.Variable.IsParameter || !D.Initializer.empty() || D.IsBitField);
    V.When.Exit = !IsShared && !V.When.Init;
    for (const Effect &E : V.Effects)
      if (V.When.Init && E.changes())
        V.Exit = std::max(V.Exit, E.Kind == Effect::Through ? ExitRule::IfWrittenThrough
                                                            : ExitRule::IfWritten);
  } else if (V.When.Sync && V.Barriers.empty()) {
    V.U.Report.report(A.Start, Diag::NoBarrier, {T.word(D.Name).str()});
  }
  if (V.When.Exit)
    V.Exit = ExitRule::Always;
  else if (V.When.Sync &&
           llvm::all_of(V.Barriers, [](const Barrier &B) { return !B.Group.empty(); }))
    V.Exit = ExitRule::UnlessSynced;
}

} // namespace

Watched::Watched(Unit &U, const Subject &Variable, Span Scope)
    : U(U), T(U.T), Variable(Variable), Name(Variable.Decl.Name), Scope(Scope),
      W(U, Variable.Attributes), Text(U, Variable, W), InReach(T, Variable.Decl, Scope),
      Effects(findEffects(T, U.Functions, Variable.Decl, Scope)), Barriers(findBarriers(T, Scope)) {
  W.setTitle(Variable.Attributes.argumentsOf(Attribute::Plain));
  U.MayPrintStructs |= !hasArithmeticType(T, Variable.Decl);
  if (!Variable.Implied)
    W.warnIfShapeless(Variable.Decl, Name);
  chooseMoments(*this);
}

void Watched::reportHidden(Index At, StringRef Moment) const {
  U.Report.report(At, Diag::HiddenMoment, {T.word(Name).str(), Moment.str()});
}

} // namespace debug_print::plugin

#include "plan/Moments.h"

#include "analysis/Types.h"
#include "plan/Exits.h"
#include "plan/Syncs.h"

#include "clang/Lex/Preprocessor.h"

namespace debug_print::plugin {
namespace {

bool isPlainNumber(const Tokens &T, const Declarator &D) {
  return isAutomatic(T, D) && !D.IsPointer && hasArithmeticType(T, D);
}

bool mayChangeUnseen(const Watched &V) {
  const Declarator &D = V.Variable.Decl;
  const bool IsConst = V.T.find(D.Specifiers, tok::kw_const) != None ||
                       V.T.find(D.Specifiers, tok::kw_constexpr) != None;
  if (!V.isHostPass() || isPlainNumber(V.T, D))
    return !IsConst && mentions(V.T, V.Scope, V.T.word(D.Name));
  return true;
}

// Whether a mention is neither a write that was found, nor plainly an operand or a subscript.
bool hasUnexplainedMention(const Watched &V) {
  const Tokens &T = V.T;
  const Declarator &D = V.Variable.Decl;
  const auto IsArithmetic = [&](Index I) {
    return T.is(I, tok::plus, tok::minus, tok::star, tok::slash, tok::percent, tok::less,
                tok::greater, tok::lessequal, tok::greaterequal, tok::equalequal,
                tok::exclaimequal) ||
           (isAssignment(T, I) && !T.is(I, tok::equal));
  };
  std::set<Index> Written;
  for (const Effect &E : V.Effects)
    if (E.Kind == Effect::Write && V.InReach.enclosingLambda(E.At) == None)
      Written.insert(E.At);
  return llvm::any_of(T.occurrences(T.word(D.Name), V.Scope), [&](Index I) {
    const Path P = pathFrom(T, I, D.Indirection, hasArithmeticType(T, D));
    const Index Before = P.Range.Begin - 1;
    const Index After = P.Range.End;
    if (isInAttribute(T, I) || T.is(I - 1, tok::period, tok::arrow, tok::coloncolon))
      return false;
    if (P.Indirection > 0 || P.Method != None)
      return true;
    if (Written.count(I) != 0)
      return !isAssignment(T, After) && !T.is(After, tok::plusplus, tok::minusminus) &&
             !T.is(Before, tok::plusplus, tok::minusminus);
    const bool IsAssigned =
        T.is(Before, tok::equal) && T.is(After, tok::semi) && declarationAround(T, I).empty();
    return !IsArithmetic(Before) && !IsArithmetic(After) && !IsAssigned &&
           !(T.is(Before, tok::l_square) && endsOperand(T, Before - 1));
  });
}

UnseenWrites unseenWritesOf(const Watched &V) {
  const Declarator &D = V.Variable.Decl;
  const Span Type{skipAttributes(V.T, D.Specifiers.Begin), D.Specifiers.End};
  if (!isAutomatic(V.T, D) || mayHideReference(V.T, Type) ||
      (!D.IsPointer && hasUnexplainedMention(V)))
    return UnseenWrites::ToItself;
  const bool MayBeView =
      D.IsPointer ? V.Variable.Attributes.has(Attribute::Shape) || !hasArithmeticType(V.T, D)
                  : !hasArithmeticType(V.T, D);
  return MayBeView ? UnseenWrites::ToElements : UnseenWrites::None;
}

// Neither a tail call nor a computed goto may leave a scope that has work to do at its end.
bool allowsGuard(const Tokens &T, Span Scope) {
  return !mentions(T, Scope, "musttail") &&
         llvm::none_of(T.occurrences("goto", Scope),
                       [&](Index I) { return !T.is(I + 1, tok::identifier); });
}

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
  }
  const bool AwaitsCopies = chooseSyncs(V);
  if (V.When.Exit)
    V.Exit = ExitRule::Always;
  else if (AwaitsCopies)
    return;
  else if ((V.When.Sync || V.When.Wait) && V.Waits.empty() &&
           llvm::all_of(V.Barriers, [](const Barrier &B) { return !B.Group.empty(); }))
    V.Exit = ExitRule::UnlessSynced;
  // Tokens cannot show every write, so the values themselves are compared.
  const bool WantsChanges = (!A.has(Attribute::At) || A.At.Write) && !IsShared &&
                            (V.Variable.IsParameter || !D.Initializer.empty() || D.IsBitField);
  if (WantsChanges && V.Exit <= ExitRule::IfWrittenThrough)
    V.Unseen = unseenWritesOf(V);
  if (V.Exit != ExitRule::NoGuard || !allowsGuard(T, V.Scope))
    return;
  const bool MayCompare =
      V.isHostPass() || (isAutomatic(T, D) && V.Unseen == UnseenWrites::ToItself);
  // With no `init`, there may be no record to say that it was not compared.
  const bool MayStaySilent = !V.When.Init && V.Unseen != UnseenWrites::None;
  if (WantsChanges && ((MayCompare && mayChangeUnseen(V)) || MayStaySilent) && !lacksGuards(V))
    V.Exit = ExitRule::IfChanged;
  else if (V.When.Write && V.isHostPass() && !isPlainNumber(T, D))
    V.Exit = ExitRule::Never;
}

} // namespace

Watched::Watched(Unit &U, const Subject &Variable, Span Scope)
    : U(U), T(U.T), Variable(Variable), Name(Variable.Decl.Name), Scope(Scope),
      W(U, Variable.Attributes), Text(U, Variable, W), InReach(T, Variable.Decl, Scope),
      Effects(findEffects(T, U.Functions, Variable.Decl, Scope)) {
  W.setTitle(Variable.Attributes.argumentsOf(Attribute::Plain));
  U.MayPrintStructs |= !hasArithmeticType(T, Variable.Decl);
  if (!Variable.Implied)
    W.warnIfShapeless(Variable.Decl, Name);
  chooseMoments(*this);
}

bool Watched::isHostPass() const { return !T.preprocessor().getLangOpts().CUDAIsDevice; }

void Watched::reportHidden(Index At, StringRef Moment) const {
  U.Report.report(At, Diag::HiddenMoment, {T.word(Name).str(), Moment.str()});
}

} // namespace debug_print::plugin

#include "analysis/Reach.h"

#include "llvm/ADT/Sequence.h"

namespace debug_print::plugin {
namespace {

// The local variable that the lambda with this body initializes.
std::optional<Local> nameOfLambda(const Tokens &T, Index Body) {
  const Index Captures = capturesOf(T, Body);
  return Captures != None && T.is(Captures - 1, tok::equal) && !T.is(T.next(Body), tok::l_paren)
             ? localDeclaredAt(T, Captures - 2)
             : std::nullopt;
}

} // namespace

Reach::Reach(const Tokens &T, const Declarator &Variable, Span Scope)
    : T(T), Variable(Variable), Scope(Scope) {
  for (Index I = Scope.Begin; I < Scope.End; ++I) {
    const std::optional<Local> Other =
        T.word(I) == T.word(Variable.Name) ? localDeclaredAt(T, I) : std::nullopt;
    if (Other && mentions(T, {Other->Decl.Specifiers.Begin, Other->Decl.Range.End}, "debug_print"))
      Hidden.push_back({I, Other->ScopeEnd});
  }
}

Index Reach::enclosingLambda(Index I) const {
  for (Index Open = T.parent(I); Open >= Scope.Begin; Open = T.parent(Open))
    if (T.is(Open, tok::l_brace) && classifyBrace(T, Open) != Brace::List &&
        (classifyBrace(T, Open) == Brace::Class || capturesOf(T, Open) != None))
      return Open;
  return None;
}

// A lambda that is returned may still use a static variable, or what a reference refers to.
bool Reach::mayOutliveWatch(Index Lambda) const {
  if (isAutomatic(T, Variable) || T.is(T.next(Lambda), tok::l_paren))
    return false;
  const std::optional<Local> Named = nameOfLambda(T, Lambda);
  if (!Named)
    return T.is(capturesOf(T, Lambda) - 1, tok::kw_return);
  return llvm::any_of(llvm::seq(T.next(Lambda), Named->ScopeEnd), [&](Index I) {
    return T.is(I - 1, tok::kw_return) && T.word(I) == T.word(Named->Decl.Name) &&
           T.is(I + 1, tok::semi);
  });
}

// Code in a lambda can name the watch only if the lambda captures everything by reference.
bool Reach::includes(Index I) const {
  if (llvm::any_of(Hidden, [&](Span S) { return S.contains(I); }))
    return false;
  for (Index Body = enclosingLambda(I); Body != None; Body = enclosingLambda(Body)) {
    const Index Captures = capturesOf(T, Body);
    if (Captures == None || !T.is(Captures + 1, tok::amp) ||
        !T.is(Captures + 2, tok::r_square, tok::comma) || mayOutliveWatch(Body))
      return false;
  }
  return true;
}

std::vector<Index> Reach::occasionsOf(Index I) const {
  Index Outermost = None;
  for (Index Inner = I; !includes(Inner) && enclosingLambda(Inner) != None; Inner = Outermost)
    Outermost = enclosingLambda(Inner);
  const std::optional<Local> Named = Outermost ? nameOfLambda(T, Outermost) : std::nullopt;
  if (!Named)
    return {I};
  std::vector<Index> All;
  for (const Index Use : llvm::seq(T.next(Outermost), Named->ScopeEnd))
    if (T.word(Use) == T.word(Named->Decl.Name) && !T.is(Use - 1, tok::period, tok::arrow))
      llvm::append_range(All, occasionsOf(Use));
  return All;
}

bool Reach::tryAround(Index I, llvm::function_ref<bool(const Statement &)> Add) const {
  for (std::optional<Statement> S = statementAt(T, I); S && S->Range.Begin >= Scope.Begin;
       S = enclosingStatement(T, *S))
    if (includes(S->Range.Begin) && Add(*S))
      return true;
  return false;
}

} // namespace debug_print::plugin

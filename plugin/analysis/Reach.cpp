#include "analysis/Reach.h"

namespace debug_print::plugin {
namespace {

// The local variable that the lambda with this body initializes.
std::optional<Local> nameOfLambda(const Tokens &T, Index Body) {
  const Index Captures = capturesOf(T, Body);
  return Captures != None && T.is(Captures - 1, tok::equal) && !T.is(T.next(Body), tok::l_paren)
             ? localDeclaredAt(T, Captures - 2)
             : std::nullopt;
}

// Whether the call is one of the standard library's that keep no copy of a function.
bool isCalledAtOnceBy(const Tokens &T, Index Paren) {
  static constexpr StringRef Algorithms[] = {"accumulate", "apply",    "call_once",  "for_each",
                                             "for_each_n", "generate", "generate_n", "invoke",
                                             "transform",  "visit"};
  const Index Callee = T.is(Paren, tok::l_paren) ? calleeOf(T, Paren) : None;
  return Callee != None && T.word(Callee - 2) == "std" &&
         llvm::is_contained(Algorithms, T.word(Callee));
}

} // namespace

Reach::Reach(const Tokens &T, const Declarator &Variable, Span Scope)
    : T(T), Variable(Variable), Scope(Scope) {
  for (const Index I : T.occurrences(T.word(Variable.Name), Scope)) {
    const std::optional<Local> Other = localDeclaredAt(T, I);
    if (Other && (Hidden.empty() || Hidden.back().End <= I) &&
        mentions(T, {Other->Decl.Specifiers.Begin, Other->Decl.Range.End}, "debug_print"))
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

// A lambda that is returned or stored may still use a static variable, or what a reference refers
// to, when the watch is gone. A kernel has nowhere to store one.
bool Reach::mayOutliveWatch(Index Lambda) const {
  if (isAutomatic(T, Variable) || T.is(T.next(Lambda), tok::l_paren))
    return false;
  const Span Function = outermostFunction(T, Lambda);
  const Span Head{Function.Begin, T.match(Function.last())};
  const bool IsOnDevice =
      hasCudaAttribute(T, Head, "global") || hasCudaAttribute(T, Head, "device");
  const auto Escapes = [&](Index First) {
    return T.is(First - 1, tok::kw_return) || !(IsOnDevice || isCalledAtOnceBy(T, T.parent(First)));
  };
  const std::optional<Local> Named = nameOfLambda(T, Lambda);
  if (!Named)
    return Escapes(capturesOf(T, Lambda));
  return llvm::any_of(T.occurrences(T.word(Named->Decl.Name), {T.next(Lambda), Named->ScopeEnd}),
                      [&](Index I) { return !T.is(I + 1, tok::l_paren) && Escapes(I); });
}

// Code in a lambda can name the watch only if the lambda captures everything by reference.
bool Reach::includes(Index I) const {
  const auto Next = llvm::partition_point(Hidden, [&](Span S) { return S.End <= I; });
  if (Next != Hidden.end() && Next->contains(I))
    return false;
  for (Index Body = enclosingLambda(I); Body != None; Body = enclosingLambda(Body)) {
    const Index Captures = capturesOf(T, Body);
    if (Captures == None || !T.is(Captures + 1, tok::amp) ||
        !T.is(Captures + 2, tok::r_square, tok::comma) || mayOutliveWatch(Body))
      return false;
  }
  return true;
}

std::vector<Index> Reach::occasionsOf(Index I, bool LeavesLambdas) const {
  Index Outermost = None;
  for (Index Inner = I; (LeavesLambdas || !includes(Inner)) && enclosingLambda(Inner) != None;
       Inner = Outermost)
    Outermost = enclosingLambda(Inner);
  const std::optional<Local> Named = Outermost ? nameOfLambda(T, Outermost) : std::nullopt;
  if (!Named)
    return {LeavesLambdas && Outermost != None ? Outermost : I};
  std::vector<Index> All;
  for (const Index Use :
       T.occurrences(T.word(Named->Decl.Name), {T.next(Outermost), Named->ScopeEnd}))
    if (!T.is(Use - 1, tok::period, tok::arrow))
      llvm::append_range(All, occasionsOf(Use, LeavesLambdas));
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

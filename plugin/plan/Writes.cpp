#include "plan/Writes.h"

#include "plan/Exits.h"

#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace debug_print::plugin {
namespace {

// Whether an OpenMP directive gives the statement copies of this variable, or hides others from it.
bool isPrivateIn(const Tokens &T, Index Begin, StringRef Name) {
  const llvm::SmallVector<StringRef> Words = openMPWords(T, Begin);
  return llvm::is_contained(Words, Name) || llvm::is_contained(Words, "default");
}

// A condition, and a loop's increment, are statements in all but name.
bool followWriteInHead(Watched &V, Effect::Kinds Kind, Index I) {
  const Tokens &T = V.T;
  Index Paren = T.parent(I);
  while (T.is(Paren, tok::l_paren, tok::l_square) && controlKeywordOf(T, Paren) == None)
    Paren = T.parent(Paren);
  const Index Keyword = controlKeywordOf(T, Paren);
  if (!T.is(Keyword, tok::kw_for, tok::kw_if, tok::kw_while) || Keyword + 1 != Paren ||
      !V.InReach.includes(I))
    return false;
  const Span Clause = clauseAround(T, Paren, I);
  const bool IsLast = T.closes(Clause.End);
  const bool IsFor = T.is(Keyword, tok::kw_for);
  if ((Clause.Begin == Paren + 1 && (IsFor || !IsLast)) || !declarationAround(T, I).empty())
    return false;
  const auto Open = [&](const Place &At) {
    return formatv("{0}.template write_in_head<{1}>({2}, {3}, {4}(", V.Text.watch(At),
                   Kind == Effect::Through, V.W.line(Clause.Begin, At), V.W.step(At),
                   IsFor && IsLast ? "((void)" : "static_cast<bool>");
  };
  const auto Close = [&](const Place &) { return IsFor && IsLast ? "), true))" : "))"; };
  return V.W.wrap(Clause, V.Name, "write", Open, Close, Kind);
}

void followWrite(Watched &V, Effect::Kinds Kind, Index I) {
  const Tokens &T = V.T;
  if (followWriteInHead(V, Kind, I))
    return;
  const bool Placed = V.InReach.tryAround(I, [&](const Statement &S) {
    if (yieldsValue(T, S))
      return false;
    if (!leavesFunction(T, S))
      return V.W.addAfter(
          S, V.Name, "write",
          [&](const Place &At) {
            return formatv("{0}.{1}({2}, {3});", V.Text.watch(At),
                           Kind == Effect::Write ? "write" : "write_through",
                           V.W.line(S.Range.Begin, At), V.W.step(At));
          },
          Kind);
    // Nothing runs after a return but the ends of scopes, so its effect is shown as an exit.
    if (V.InReach.enclosingLambda(S.Range.Begin) != None)
      return false;
    if (V.showsExit())
      return true;
    const ExitRule Rule = Kind == Effect::Write ? ExitRule::IfWritten : ExitRule::IfWrittenThrough;
    if (lacksGuards(V))
      return leaveWith(V, S, Rule);
    const auto Guard = [&](const Place &At) { return V.Text.innerGuard(At, Rule); };
    return V.W.addBraces(S.Range) && V.W.addBefore({S.Range, false}, V.Name, "guard", Guard, Kind);
  });
  if (!Placed && statementAt(T, I)->Range.Begin >= V.Scope.Begin)
    V.reportHidden(I, "write");
}

} // namespace

void followWrites(Watched &V) {
  std::vector<Span> Private; // where OpenMP gives each thread a copy
  for (const Index I : V.T.afterPragmas(V.Scope))
    if (isPrivateIn(V.T, I, V.T.word(V.Name)))
      Private.push_back({I, endOfStatement(V.T, I)});
  for (const Effect &E : V.Effects) {
    if (!E.writes())
      continue;
    for (const Index I : V.InReach.occasionsOf(E.At)) {
      // The copies reach the variable when their statement ends.
      const auto Region = llvm::find_if(Private, [&](Span S) { return S.contains(I); });
      followWrite(V, E.Kind, Region != Private.end() ? Region->Begin : I);
    }
  }
}

} // namespace debug_print::plugin

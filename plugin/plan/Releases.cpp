#include "plan/Releases.h"

#include "plan/Exits.h"

#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace debug_print::plugin {
namespace {

// Whether the statement at a token, or a later one of its block, leaves the function.
bool leadsOut(const Tokens &T, Index I) {
  Statement S = *statementAt(T, I);
  while (!leavesFunction(T, S) && S.InBlock && !T.closes(S.Range.End) && S.Range.End < T.end())
    S.Range = {S.Range.End, endOfStatement(T, S.Range.End)};
  return leavesFunction(T, S);
}

// The statement that is just a call of a function which ends the program with no unwinding.
std::optional<Statement> terminationAt(const Tokens &T, Index I) {
  static constexpr StringRef Functions[] = {"exit",  "quick_exit", "_Exit",
                                            "_exit", "abort",      "__trap"};
  if (!T.is(I + 1, tok::l_paren) || !llvm::is_contained(Functions, T.word(I)))
    return std::nullopt;
  const std::optional<Statement> S = statementAt(T, I);
  const Index First = I - (T.word(I - 2) == "std" && T.is(I - 1, tok::coloncolon) ? 2 : 0);
  return S && S->Range.Begin == First - (T.is(First - 1, tok::coloncolon) ? 1 : 0) ? S
                                                                                   : std::nullopt;
}

// What the variable's type must be for the effect to release it; empty if any will do.
StringRef conditionOf(Effect::Kinds Kind) {
  switch (Kind) {
  case Effect::Free:
    return "can_be_freed";
  case Effect::FreePart:
    return "has_traits";
  case Effect::Forward:
    return "is_emptied_by_forward";
  case Effect::Move:
  case Effect::Return:
    return "is_emptied_by_move";
  default:
    return "";
  }
}

void followRelease(Watched &V, Effect::Kinds Kind, Index I) {
  const Tokens &T = V.T;
  const bool Frees = Kind == Effect::Free || Kind == Effect::FreePart || Kind == Effect::FreeSource;
  if ((V.Exit == ExitRule::Never && !(Frees && V.When.Write)) || V.Text.isVariableLength() ||
      (Kind == Effect::Return && V.InReach.enclosingLambda(I) != None))
    return;
  const StringRef Condition = conditionOf(Kind);
  const auto Guarded = [&](const Place &At, const std::string &Calls) {
    if (Condition.empty())
      return Calls + ";";
    return formatv("{0}<decltype({1})> ? ({2}) : void();", injected(Condition), V.Text.variable(At),
                   Calls)
        .str();
  };
  const auto Leave = [&](const Place &At) {
    return Guarded(
        At,
        (V.Exit != ExitRule::Never ? V.Text.watch(At) + "." + WatchText::leave(V.Exit) : "void()") +
            (Frees ? ", " + V.Text.watch(At) + ".forget()" : ""));
  };
  V.InReach.tryAround(I, [&](const Statement &S) {
    if (!V.W.addBefore(S, V.Name, Condition, Leave, static_cast<int>(V.Exit)))
      return false;
    // A macro that may release the variable and return has done neither if control comes past it.
    if (S.Range.Begin != statementAt(T, I)->Range.Begin && !leavesFunction(T, S) &&
        V.InReach.enclosingLambda(I) == V.InReach.enclosingLambda(S.Range.Begin) && leadsOut(T, I))
      V.W.addAfter(S, V.Name, "resume",
                   [&](const Place &At) { return V.Text.watch(At) + ".resume();"; });
    return true;
  });
}

// A guard that is declared after the owner runs before the owner's destructor.
void followOwner(Watched &V, Index Name) {
  const Tokens &T = V.T;
  const Statement S = *statementAt(T, Name);
  if (V.Exit == ExitRule::Never || V.InReach.enclosingLambda(Name) != None ||
      S.Range.Begin < V.Scope.Begin || T.parent(Name) >= S.Range.Begin)
    return;
  if (lacksGuards(V))
    followExits(V, {S.Range.End, S.InBlock ? T.match(T.parent(Name)) : S.Range.End}, V.Exit);
  else
    V.W.addAfter(
        S, V.Name, "guard", [&](const Place &At) { return V.Text.innerGuard(At, V.Exit); },
        static_cast<int>(V.Exit));
}

} // namespace

void followReleases(Watched &V) {
  for (const Effect &E : V.Effects) {
    if (E.Kind == Effect::Adopt)
      followOwner(V, E.At);
    else if (!E.writes())
      for (const Index I : V.InReach.occasionsOf(E.At))
        followRelease(V, E.Kind, I);
  }
  const auto Leave = [&](const Place &At) {
    return V.Text.watch(At) + "." + WatchText::leave(V.Exit) + ";";
  };
  for (Index I = V.Scope.Begin; I < V.Scope.End && V.Exit != ExitRule::Never; ++I)
    if (const std::optional<Statement> S = terminationAt(V.T, I);
        S && V.InReach.enclosingLambda(I) == None)
      V.W.addBefore(*S, V.Name, "end", Leave, static_cast<int>(V.Exit));
}

} // namespace debug_print::plugin

#include "plan/Releases.h"

#include "plan/Exits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace debug_print::plugin {
namespace {

// Whether the statement at a token, or the last of its block, leaves the function.
bool leadsOut(const Tokens &T, Index I) {
  const Statement S = *statementAt(T, I);
  const Index Block = T.parent(S.Range.Begin);
  return leavesFunction(T, S) ||
         (S.InBlock && leavesFunction(T, *statementAt(T, T.match(Block) - 1)) &&
          statementAt(T, T.match(Block) - 1)->InBlock);
}

// The same for a loop, which a break or a goto most likely leaves too.
bool leadsOutOfLoop(const Tokens &T, Index I) {
  const Statement S = *statementAt(T, I);
  const Statement Last = *statementAt(T, T.match(T.parent(S.Range.Begin)) - 1);
  return leadsOut(T, I) ||
         (S.InBlock && Last.InBlock && T.is(Last.Range.Begin, tok::kw_break, tok::kw_goto));
}

// The statement that is just a call of the function at `I`.
std::optional<Statement> callStatementAt(const Tokens &T, Index I) {
  const std::optional<Statement> S = T.is(I + 1, tok::l_paren) ? statementAt(T, I) : std::nullopt;
  const Index First = I - (T.word(I - 2) == "std" && T.is(I - 1, tok::coloncolon) ? 2 : 0);
  return S && S->Range.Begin == First - (T.is(First - 1, tok::coloncolon) ? 1 : 0) ? S
                                                                                   : std::nullopt;
}

// Whether the token is evaluated only under a condition of its own statement.
bool isConditional(const Tokens &T, const Statement &S, Index I) {
  for (; I > S.Range.Begin; I = T.previous(I))
    if (T.is(I, tok::question, tok::ampamp, tok::pipepipe))
      return true;
  return false;
}

// What the variable's type must be for the effect to release it; empty if any will do.
StringRef conditionOf(const Effect &E, const Declarator &Variable) {
  if (!E.frees())
    return E.Kind == Effect::Forward ? "is_emptied_by_forward" : "is_emptied_by_move";
  if (E.Kind == Effect::FreeSource)
    return E.Certainty > Fate::Unknown || Variable.IsReference ? "" : "can_dangle";
  if (E.Certainty == Fate::Unknown)
    return "can_dangle";
  // The runtime can tell whether it was a pointer's own block that went.
  return E.Kind == Effect::Free || Variable.IsPointer ? "can_be_freed" : "has_traits";
}

// A detail::look.
StringRef eventOf(const Effect &E) {
  static constexpr StringRef Frees[] = {"", "maybe_freed", "named_freed", "likely_freed", "freed"};
  return E.frees() || E.Kind == Effect::Adopt ? Frees[static_cast<size_t>(E.Certainty)] : "moved";
}

class Releases {
public:
  explicit Releases(Watched &V) : V(V), T(V.T), Variable(V.Variable.Decl) {
    for (const Effect &E : V.Effects) {
      for (const Index I : V.InReach.occasionsOf(E.At, true)) {
        if (E.writes() && !E.IsBySource)
          (E.Assigns && I == E.At ? Assignments : Writes).insert(I);
        else if (E.Kind != Effect::Adopt && !E.writes() && E.Certainty > Fate::Unknown)
          Evident.insert(I);
      }
    }
    for (const Index I : T.afterPragmas(V.Scope))
      if (!openMPWords(T, I).empty() && (Parallel.empty() || Parallel.back().End <= I))
        Parallel.push_back({I, endOfStatement(T, I)});
  }

  void run() {
    for (const Effect &E : V.Effects) {
      if (E.Kind == Effect::Adopt)
        followOwner(E);
      else if (E.frees() && E.Certainty == Fate::Unknown)
        followCallee(E);
      else if (!E.writes() && (E.Kind != Effect::Return || V.InReach.enclosingLambda(E.At) == None))
        for (const Index I : V.InReach.occasionsOf(E.At))
          followRelease(E, I);
    }
    followLastUse();
    // The runtime also follows a view to its new elements.
    const bool MayPoint = V.isHostPass() && (Variable.IsPointer || !hasArithmeticType(T, Variable));
    for (const Index I : Assignments)
      if (MayPoint || I >= FirstHeld)
        resume(I, "reassigned");
    for (const Index I : Writes)
      if (I >= FirstHeld || (MayPoint && Variable.IsReference && !V.Variable.IsParameter))
        resume(I, "used");
  }

private:
  static bool hasAny(const std::set<Index> &Positions, Span S) {
    const auto First = Positions.lower_bound(S.Begin);
    return First != Positions.end() && *First < S.End;
  }

  // The first token that may run after the one at `I`.
  Index earliestAfter(Index I) const {
    if (mentions(T, {I, V.Scope.End}, "goto"))
      return V.Scope.Begin;
    const Index Loop = outermostLoop(T, I, V.Scope);
    return Loop != None ? Loop : statementAt(T, I)->Range.Begin;
  }

  // Other threads must not touch the watch, so an OpenMP region counts as one statement.
  Index outsideRegions(Index I) const {
    const auto Region = llvm::partition_point(Parallel, [&](Span S) { return S.End <= I; });
    return Region != Parallel.end() && Region->contains(I) ? Region->Begin : I;
  }

  std::string onlyIf(const Effect &E, bool SeesSource, const Place &At,
                     const std::string &Calls) const {
    std::vector<std::string> Tests;
    if (const StringRef Trait = conditionOf(E, Variable); !Trait.empty())
      Tests.push_back(formatv("{0}<decltype({1})>", injected(Trait), V.Text.variable(At)));
    if (E.NeedsOwner && SeesSource && !At.inMacroBody())
      Tests.push_back(formatv("!{0}<decltype({1})>", injected("owns_nothing"), T.word(E.At)));
    return Tests.empty() ? "(" + Calls + ");"
                         : formatv("{0} ? ({1}) : void();", llvm::join(Tests, " && "), Calls).str();
  }

  void followRelease(Effect E, Index I) {
    if (V.Exit <= ExitRule::Never && !E.frees())
      return;
    const Statement Own = *statementAt(T, I);
    const Fate Stated = E.Certainty;
    V.InReach.tryAround(I, [&](const Statement &S) {
      const bool IsOwn = S.Range.Begin == Own.Range.Begin && I == E.At;
      // A macro that may release the variable and return has done neither if control comes past it.
      const bool MayPass =
          S.Range.Begin != Own.Range.Begin && !leavesFunction(T, S) &&
          V.InReach.enclosingLambda(I) == V.InReach.enclosingLambda(S.Range.Begin) &&
          leadsOut(T, I);
      E.Certainty = IsOwn && !isConditional(T, S, I) ? Stated : std::min(Stated, Fate::Likely);
      const Span Later{earliestAfter(S.Range.Begin), V.Scope.End};
      const bool MayRevive = E.Kind != Effect::Return &&
                             (hasAny(Assignments, Later) ||
                              (hasAny(Writes, Later) && !(E.frees() && Variable.IsPointer)));
      const bool IsLast = !MayPass && !MayRevive && (!E.frees() || E.Certainty == Fate::Freed);
      const bool IsReplaced =
          E.Certainty > Fate::Named && E.Kind != Effect::FreeSource && isAssigned(S, E);
      const ExitRule Rule = std::max(V.Exit, ExitRule::Never);
      const auto Make = [&](const Place &At) {
        const std::string Watch = V.Text.watch(At) + ".";
        const std::string Line = E.Kind == Effect::Return ? "0" : V.W.line(S.Range.Begin, At);
        return onlyIf(
            E, IsOwn, At,
            IsLast ? Watch + WatchText::leave(Rule, Line) +
                         (E.frees() ? ", " + Watch + "forget()" : "")
                   : Watch + WatchText::release(Rule, IsReplaced ? "replaced" : eventOf(E), Line));
      };
      if (!V.W.addBefore(S, V.Name, "release " + conditionOf(E, Variable).str(), Make,
                         rank(IsLast       ? 0
                              : IsReplaced ? 5
                                           : static_cast<int>(E.Certainty))))
        return false;
      FirstHeld = IsLast ? FirstHeld : std::min(FirstHeld, Later.Begin);
      if (MayPass || IsReplaced)
        addResume(S, Assignments.count(S.Range.Begin) != 0 ? "reassigned" : "used");
      return true;
    });
  }

  // The uses of a macro may ask for different calls, of which the least final serves them all.
  int rank(int Tentativeness) const { return (static_cast<int>(V.Exit) * 8) + Tentativeness; }

  // x = f(move(x)), x.part = f(move(x.part)) and p = realloc(p, n)
  bool isAssigned(const Statement &S, const Effect &E) const {
    return Assignments.count(S.Range.Begin) != 0 ||
           (!E.frees() && Writes.count(S.Range.Begin) != 0 && T.find(S.Range, tok::equal) != None &&
            T.find(S.Range, tok::equal) < E.At);
  }

  // Any callee may free what it is given. The runtime notices that; this keeps the values for it.
  void followCallee(const Effect &E) {
    if (!V.isHostPass() || V.Exit <= ExitRule::Never)
      return;
    for (const Index Occasion : V.InReach.occasionsOf(E.At, true)) {
      const Index I = outsideRegions(Occasion);
      // A copy for each pass would cost too much, and the next pass most likely uses the variable.
      if ((outermostLoop(T, I, V.Scope) != None && !leadsOutOfLoop(T, I)) || isWrittenNext(I))
        continue;
      V.InReach.tryAround(I, [&](const Statement &S) {
        const auto Make = [&](const Place &At) {
          return onlyIf(E, false, At,
                        V.Text.watch(At) + "." +
                            WatchText::release(V.Exit, eventOf(E), V.W.line(S.Range.Begin, At)));
        };
        return V.W.addBefore(S, V.Name, "hold " + conditionOf(E, Variable).str(), Make, rank(0));
      });
    }
  }

  // After its last use, nothing shows that borrowed storage is still there.
  void followLastUse() {
    if (isAutomatic(T, Variable) && !Variable.IsPointer &&
        (Variable.Indirection > 0 || hasArithmeticType(T, Variable)))
      return;
    const llvm::ArrayRef<Index> Uses = T.occurrences(T.word(V.Name), V.Scope);
    Index I = Uses.empty() ? V.Scope.Begin : statementAt(T, Uses.back())->Range.End;
    for (; I < V.Scope.End && !T.is(I, tok::kw_delete); ++I)
      if (T.is(I, tok::l_paren) && T.is(calleeOf(T, I), tok::identifier) && !isInAttribute(T, I))
        break;
    if (I < V.Scope.End)
      followCallee({Effect::FreeSource, I, Fate::Unknown});
  }

  // Whether the next statement is a simple one that writes through the variable.
  bool isWrittenNext(Index I) const {
    const Statement S = *statementAt(T, I);
    const Index Next = S.Range.End;
    return S.InBlock && !leavesFunction(T, S) && Next < V.Scope.End && Writes.count(Next) != 0 &&
           T.is(Next + 1, tok::l_square);
  }

  // A guard that is declared after the owner runs before the owner's destructor.
  void followOwner(const Effect &E) {
    const Statement S = *statementAt(T, E.At);
    if (V.Exit <= ExitRule::Never || V.InReach.enclosingLambda(E.At) != None ||
        S.Range.Begin < V.Scope.Begin || T.parent(E.At) >= S.Range.Begin ||
        outsideRegions(E.At) != E.At)
      return;
    const Index End = S.InBlock ? T.match(T.parent(E.At)) : S.Range.last();
    const bool IsLast = End >= V.Scope.End || !V.isHostPass();
    if (IsLast && E.Certainty == Fate::Unknown)
      return;
    if (lacksGuards(V))
      return followExits(V, {S.Range.End, S.InBlock ? End : S.Range.End}, V.Exit);
    const auto Make = [&](const Place &At) {
      return IsLast ? V.Text.innerGuard(At, V.Exit)
                    : V.Text.releaseGuard(At, V.Exit, eventOf(E), V.W.line(End, At));
    };
    V.W.addAfter(S, V.Name, "guard", Make, rank(IsLast ? 0 : static_cast<int>(E.Certainty)));
    FirstHeld = IsLast ? FirstHeld : std::min(FirstHeld, earliestAfter(End));
  }

  void resume(Index Write, StringRef Call) {
    const Index I = outsideRegions(Write);
    V.InReach.tryAround(I, [&](const Statement &S) {
      // An assignment under a condition may not have happened.
      const bool IsCertain =
          S.Range.Begin == Write ||
          (statementAt(T, Write)->Range.Begin == S.Range.Begin && T.is(S.Range.last(), tok::semi) &&
           !isLoop(T, S) && !isConditional(T, S, Write));
      return hasAny(Evident, S.Range) || leavesFunction(T, S) ||
             addResume(S, IsCertain ? Call : "used");
    });
  }

  bool addResume(const Statement &S, StringRef Call) {
    return !yieldsValue(T, S) && V.W.addAfter(S, V.Name, Call, [&](const Place &At) {
      return V.Text.watch(At) + "." + Call.str() + "();";
    });
  }

  Watched &V;
  const Tokens &T;
  const Declarator &Variable;
  std::set<Index> Assignments;
  std::set<Index> Writes;  // the others that show the variable to be there
  std::set<Index> Evident; // the releases that are more than a mere possibility
  std::vector<Span> Parallel;
  Index FirstHeld = ~Index{0}; // the first token that may run while `exit` is held
};

// These end the program with no unwinding.
void followTerminations(Watched &V) {
  const auto Leave = [&](const Place &At) {
    return V.Text.watch(At) + "." + WatchText::leave(V.Exit) + ";";
  };
  for (const StringRef Function : {"exit", "quick_exit", "_Exit", "_exit", "abort", "__trap"})
    for (const Index I : V.T.occurrences(Function, V.Scope))
      if (const std::optional<Statement> S = callStatementAt(V.T, I);
          S && V.InReach.enclosingLambda(I) == None && V.InReach.includes(I) &&
          (S->Range.Begin != I || Function == "__trap" ||
           !V.U.Functions.isUsersOwn(Function, true)))
        V.W.addBefore(*S, V.Name, "end", Leave, static_cast<int>(V.Exit));
}

} // namespace

void followReleases(Watched &V) {
  if ((V.Exit != ExitRule::NoGuard || V.When.Write) && !V.Text.isVariableLength())
    Releases(V).run();
  if (V.Exit > ExitRule::Never)
    followTerminations(V);
}

} // namespace debug_print::plugin

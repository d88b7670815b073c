// The dumps within a variable's scope: after writes and barriers, and before it is released.
#include "plan/Watch.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace debug_print::plugin {
namespace {

bool leavesFunction(const Tokens &T, const Statement &S) {
  return T.is(skipAttributes(T, S.Range.Begin), tok::kw_return, tok::kw_co_return, tok::kw_throw);
}

// Whether the statement at a token, or a later one of its block, leaves the function.
bool leadsOut(const Tokens &T, Index I) {
  Statement S = *statementAt(T, I);
  while (!leavesFunction(T, S) && S.InBlock && !T.closes(S.Range.End) && S.Range.End < T.end())
    S.Range = {S.Range.End, endOfStatement(T, S.Range.End)};
  return leavesFunction(T, S);
}

// The last statement of ({ ... }) gives it its value.
bool yieldsValue(const Tokens &T, const Statement &S) {
  return S.InBlock && T.is(S.Range.End, tok::r_brace) &&
         T.is(T.match(S.Range.End) - 1, tok::l_paren);
}

// Whether an OpenMP directive gives the statement copies of this variable, or hides others from it.
bool isPrivateIn(const Tokens &T, Index Begin, StringRef Name) {
  const clang::SourceManager &SM = T.preprocessor().getSourceManager();
  return llvm::any_of(T.pragmasBefore(Begin), [&](const Pragma &P) {
    const char *const Start = SM.getCharacterData(P.Loc);
    const char *End = Start;
    for (bool Continued = false; *End != '\0' && (*End != '\n' || Continued); ++End)
      Continued = *End == '\\' || (Continued && *End == '\r');
    llvm::SmallVector<StringRef> Words;
    llvm::SplitString(StringRef(Start, End - Start), Words, " \t\r\n\"(),:[");
    return llvm::is_contained(Words, "omp") &&
           (llvm::is_contained(Words, Name) || llvm::is_contained(Words, "default"));
  });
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

// The local variable that the lambda with this body initializes.
std::optional<Local> nameOfLambda(const Tokens &T, Index Body) {
  const Index Captures = capturesOf(T, Body);
  return Captures != None && T.is(Captures - 1, tok::equal) && !T.is(T.next(Body), tok::l_paren)
             ? localDeclaredAt(T, Captures - 2)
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

} // namespace

// Notes the scopes of other annotated variables of this name.
void Watch::findNamesakes() {
  for (Index I = Scope.Begin; I < Scope.End; ++I) {
    const std::optional<Local> Other =
        T.word(I) == T.word(Variable.Decl.Name) ? localDeclaredAt(T, I) : std::nullopt;
    if (Other && mentions(T, {Other->Decl.Specifiers.Begin, Other->Decl.Range.End}, "debug_print"))
      Hidden.push_back({I, Other->ScopeEnd});
  }
}

// The body of the innermost lambda or local class, within the scope, that holds a token.
Index Watch::enclosingLambda(Index I) const {
  for (Index Open = T.parent(I); Open >= Scope.Begin; Open = T.parent(Open))
    if (T.is(Open, tok::l_brace) && classifyBrace(T, Open) != Brace::List &&
        (classifyBrace(T, Open) == Brace::Class || capturesOf(T, Open) != None))
      return Open;
  return None;
}

// A lambda that is returned may still use a static variable, or what a reference refers to.
bool Watch::mayOutliveWatch(Index Lambda) const {
  if (isAutomatic(T, Variable.Decl) || T.is(T.next(Lambda), tok::l_paren))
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
bool Watch::canReach(Index I) const {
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

// What a named lambda does out of the watch's reach is followed where the lambda is used.
std::vector<Index> Watch::occasionsOf(Index I) const {
  Index Outermost = None;
  for (Index Inner = I; !canReach(Inner) && enclosingLambda(Inner) != None; Inner = Outermost)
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

// Tries the statement at a token, then those around it, until one is outside macros and in reach.
bool Watch::addAround(Index I, llvm::function_ref<bool(const Statement &)> Add) const {
  for (std::optional<Statement> S = statementAt(T, I); S && S->Range.Begin >= Scope.Begin;
       S = enclosingStatement(T, *S))
    if (canReach(S->Range.Begin) && Add(*S))
      return true;
  return false;
}

// Dumps the variable when the block around `At` ends, unless that has been done.
std::string Watch::extraGuard(const Place &At, StringRef Rule) const {
  const Place Name{T.loc(Variable.Decl.Name), false, false};
  return formatv("auto& DEBUG_PRINT_WATCH({0}_{1}) = {2}; DEBUG_PRINT_ON_EXIT({0}_{1}, {3});",
                 W.step(Name), W.step(At), name(At), Rule);
}

// A condition, and a loop's increment, are statements in all but name.
bool Watch::followWriteInHead(Effect::Kinds Kind, Index I) {
  Index Paren = T.parent(I);
  while (T.is(Paren, tok::l_paren, tok::l_square) && controlKeywordOf(T, Paren) == None)
    Paren = T.parent(Paren);
  const Index Keyword = controlKeywordOf(T, Paren);
  if (!T.is(Keyword, tok::kw_for, tok::kw_if, tok::kw_while) || Keyword + 1 != Paren ||
      !canReach(I))
    return false;
  const Span Clause = clauseAround(T, Paren, I);
  const bool IsLast = T.closes(Clause.End);
  const bool IsFor = T.is(Keyword, tok::kw_for);
  if ((Clause.Begin == Paren + 1 && (IsFor || !IsLast)) || !declarationAround(T, I).empty())
    return false;
  const auto Open = [&](const Place &At) {
    return formatv("{0}.template write_in_head<{1}>({2}, {3}, {4}(", name(At),
                   Kind == Effect::Through, W.line(Clause.Begin, At), W.step(At),
                   IsFor && IsLast ? "((void)" : "static_cast<bool>");
  };
  const auto Close = [&](const Place &) { return IsFor && IsLast ? "), true))" : "))"; };
  return W.wrap(Clause, Variable.Decl.Name, "write", Open, Close, Kind);
}

void Watch::followWrite(Effect::Kinds Kind, Index I) {
  const Index Name = Variable.Decl.Name;
  // The copies of OpenMP's threads reach the variable when their statement ends.
  const auto Region = llvm::find_if(Private, [&](Span S) { return S.contains(I); });
  I = Region != Private.end() ? Region->Begin : I;
  if (followWriteInHead(Kind, I))
    return;
  const bool Placed = addAround(I, [&](const Statement &S) {
    if (yieldsValue(T, S))
      return false;
    if (!leavesFunction(T, S))
      return W.addAfter(
          S, Name, "write",
          [&](const Place &At) {
            return formatv("{0}.{1}({2}, {3});", name(At),
                           Kind == Effect::Write ? "write" : "write_through",
                           W.line(S.Range.Begin, At), W.step(At));
          },
          Kind);
    // Nothing runs after a return but the ends of scopes, so its effect is shown as an exit.
    if (enclosingLambda(S.Range.Begin) != None)
      return false;
    if (Exit != ExitRule::Never)
      return true;
    const StringRef Rule = Kind == Effect::Write ? "if_written" : "if_written_through";
    if (lacksGuards())
      return leaveWith(S, Rule);
    const auto Guard = [&](const Place &At) { return extraGuard(At, Rule); };
    return W.addBraces(S.Range) && W.addBefore({S.Range, false}, Name, "guard", Guard, Kind);
  });
  if (!Placed && statementAt(T, I)->Range.Begin >= Scope.Begin)
    U.Report.report(I, Diag::HiddenMoment, {T.word(Name).str(), "write"});
}

void Watch::followRelease(Effect::Kinds Kind, Index I) {
  const bool Frees = Kind == Effect::Free || Kind == Effect::FreePart || Kind == Effect::FreeSource;
  if ((Exit == ExitRule::Never && !(Frees && When.Write)) || ArrayRank > 0 ||
      (Kind == Effect::Return && enclosingLambda(I) != None))
    return;
  const StringRef Condition = conditionOf(Kind);
  const auto Guarded = [&](const Place &At, const std::string &Calls) {
    if (Condition.empty())
      return Calls + ";";
    return formatv("{0}<decltype({1})> ? ({2}) : void();", injected(Condition), variableName(At),
                   Calls)
        .str();
  };
  const auto Leave = [&](const Place &At) {
    return Guarded(At, (Exit != ExitRule::Never ? name(At) + "." + leaveCall() : "void()") +
                           (Frees ? ", " + name(At) + ".forget()" : ""));
  };
  addAround(I, [&](const Statement &S) {
    if (!W.addBefore(S, Variable.Decl.Name, Condition, Leave, static_cast<int>(Exit)))
      return false;
    // A macro that may release the variable and return has done neither if control comes past it.
    if (S.Range.Begin != statementAt(T, I)->Range.Begin && !leavesFunction(T, S) &&
        enclosingLambda(I) == enclosingLambda(S.Range.Begin) && leadsOut(T, I))
      W.addAfter(S, Variable.Decl.Name, "resume",
                 [&](const Place &At) { return name(At) + ".resume();"; });
    return true;
  });
}

// A guard that is declared after the owner runs before the owner's destructor.
void Watch::followOwner(Index Name) {
  const Statement S = *statementAt(T, Name);
  if (Exit == ExitRule::Never || enclosingLambda(Name) != None || S.Range.Begin < Scope.Begin ||
      T.parent(Name) >= S.Range.Begin)
    return;
  if (lacksGuards())
    followExits({S.Range.End, S.InBlock ? T.match(T.parent(Name)) : S.Range.End}, ruleName());
  else
    W.addAfter(
        S, Variable.Decl.Name, "guard", [&](const Place &At) { return extraGuard(At, ruleName()); },
        static_cast<int>(Exit));
}

void Watch::followBarrier(const Barrier &B) {
  const auto Open = [&](const Place &At) {
    return B.HasResult ? formatv("{0}.sync({1}, ", name(At), W.step(At)).str() : "(";
  };
  const auto Close = [&](const Place &At) -> std::string {
    if (B.HasResult)
      return ")";
    if (B.Group.empty())
      return formatv(", {0}.sync({1}))", name(At), W.step(At));
    return formatv(", {0}.template sync_group<decltype({1})>({2}))", name(At),
                   W.places().text(B.Group, At), W.step(At));
  };
  if (canReach(B.Call.Begin) && W.wrap(B.Call, Variable.Decl.Name, "sync", Open, Close))
    return;
  // do { ...; __syncthreads(); } while (0) ends with its barrier.
  const Index Tail = B.Call.End;
  if (B.Group.empty() && T.is(Tail, tok::semi) && T.is(Tail + 2, tok::kw_while) &&
      T.spelling(T.inside(Tail + 3)).find_first_not_of("0false") == std::string::npos &&
      canReach(Tail) && statementAt(T, B.Call.Begin)->InBlock &&
      W.addAfter(*statementAt(T, Tail + 2), Variable.Decl.Name, "sync",
                 [&](const Place &At) { return formatv("{0}.sync({1});", name(At), W.step(At)); }))
    return;
  U.Report.report(B.Call.Begin, Diag::HiddenMoment, {T.word(Variable.Decl.Name).str(), "barrier"});
}

void Watch::followScope() {
  if (Variable.Decl.IsPack)
    return;
  const StringRef Name = T.word(Variable.Decl.Name);
  for (const Index I : llvm::seq(Scope.Begin, Scope.End))
    if (isPrivateIn(T, I, Name))
      Private.push_back({I, endOfStatement(T, I)});
  for (const Effect &E : Effects) {
    if (E.Kind == Effect::Adopt)
      followOwner(E.At);
    else if (!E.writes() || When.Write)
      for (const Index I : occasionsOf(E.At))
        E.writes() ? followWrite(E.Kind, I) : followRelease(E.Kind, I);
  }
  for (Index I = Scope.Begin; I < Scope.End && Exit != ExitRule::Never; ++I)
    if (const std::optional<Statement> S = terminationAt(T, I); S && enclosingLambda(I) == None)
      W.addBefore(
          *S, Variable.Decl.Name, "end",
          [&](const Place &At) { return name(At) + "." + leaveCall() + ";"; },
          static_cast<int>(Exit));
  if (When.Sync)
    for (const Barrier &B : Barriers)
      followBarrier(B);
}

} // namespace debug_print::plugin

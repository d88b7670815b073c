#include "plan/Exits.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/Sequence.h"

namespace debug_print::plugin {
namespace {

// Whether the token is in a constexpr function, or in a lambda that may be evaluated for one, for a
// constexpr variable or for an assertion.
bool mayBeConstant(const Tokens &T, Index I) {
  for (Index Open = T.closes(I) ? T.match(I) : T.parent(I); Open != None; Open = T.parent(Open)) {
    // The braces of a member initializer do not end a constructor's head.
    Index Start = startOfDeclaration(T, Open);
    while (T.is(Start - 1, tok::r_brace) && (Start == Open || T.is(Start, tok::comma)))
      Start = startOfDeclaration(T, T.match(Start - 1));
    for (Index J = Start; J < Open; J = T.next(J))
      if (T.is(J, tok::kw_constexpr, tok::kw_static_assert) && !T.is(J - 1, tok::kw_if))
        return true;
  }
  return false;
}

// Whether a break or a continue ends the scope, rather than a statement within it.
bool jumpsOutOf(const Tokens &T, Span Scope, Index Jump) {
  for (std::optional<Statement> S = statementAt(T, Jump); S; S = enclosingStatement(T, *S)) {
    const Index Keyword = skipAttributes(T, S->Range.Begin);
    if (T.is(Keyword, tok::kw_for, tok::kw_while, tok::kw_do) ||
        (T.is(Keyword, tok::kw_switch) && T.is(Jump, tok::kw_break)))
      // A variable of the statement's own initializer outlives its passes.
      return Keyword < Scope.Begin &&
             !(T.is(Scope.Begin - 1, tok::semi) && T.parent(Scope.Begin - 1) == Keyword + 1);
  }
  return false;
}

// A call may be that of a lambda which writes the variable.
bool mayWrite(const Watched &V, Span S) {
  const Tokens &T = V.T;
  return llvm::any_of(V.Effects, [&](const Effect &E) {
    if (!E.writes())
      return false;
    if (S.contains(E.At))
      return E.Kind == Effect::Write || T.parent(E.At) >= S.Begin;
    return V.InReach.enclosingLambda(E.At) != None && T.find(S, tok::l_paren) != None;
  });
}

// A temporary dumps once the value is computed, which matters if that changes the variable.
bool leaveAfter(Watched &V, Span Value, ExitRule Rule) {
  const Tokens &T = V.T;
  // A braced list takes no comma operator, but its elements do.
  while (T.is(Value.Begin, tok::l_brace)) {
    const std::vector<Span> Parts = splitAtCommas(T, T.inside(Value.Begin), Context::Expression);
    const auto Writer = llvm::find_if(Parts, [&](Span Part) { return mayWrite(V, Part); });
    if (Writer == Parts.end())
      return false;
    Value = *Writer;
  }
  const auto Open = [&](const Place &At) {
    return "(" + V.Text.leaveAfterExpression(At, Rule) + ", ";
  };
  return !T.is(Value.Begin, tok::period) && !T.is(Value.last(), tok::ellipsis) &&
         V.W.wrap(Value, V.Name, "leave", Open, [](const Place &) { return ")"; });
}

} // namespace

bool lacksGuards(const Watched &V) {
  const Tokens &T = V.T;
  clang::Preprocessor &PP = T.preprocessor();
  return PP.getLangOpts().CUDAIsDevice && !PP.getLangOpts().CPlusPlus20 &&
         (PP.isMacroDefined("__NVCC__") || PP.isMacroDefined("__CUDACC_RTC__")) &&
         mayBeConstant(T, V.Scope.Begin);
}

bool leaveWith(Watched &V, const Statement &S, ExitRule Rule) {
  const Tokens &T = V.T;
  const Index First = skipAttributes(T, S.Range.Begin);
  const Span Value{First + (T.is(First, tok::kw_return) ? 1 : 0), S.Range.last()};
  if (!V.InReach.includes(First))
    return false;
  if (!Value.empty() && mayWrite(V, Value))
    return leaveAfter(V, Value, Rule);
  return V.W.addBefore(S, V.Name, "leave",
                       [&](const Place &At) { return V.Text.leaveNow(At, Rule); });
}

void followExits(Watched &V, Span Within, ExitRule Rule) {
  const Tokens &T = V.T;
  const auto Report = [&](Index I) { V.reportHidden(I, "exit"); };
  for (const Index I : llvm::seq(Within.Begin, Within.End))
    if ((T.is(I, tok::kw_return) ||
         (T.is(I, tok::kw_break, tok::kw_continue) && jumpsOutOf(T, Within, I))) &&
        V.InReach.enclosingLambda(I) == None && !leaveWith(V, *statementAt(T, I), Rule))
      Report(I);

  // Some statements must stay the last of their block.
  if (T.is(Within.last(), tok::semi) && T.is(Within.End, tok::r_brace)) {
    const Statement Last = *statementAt(T, Within.last());
    if (Last.InBlock &&
        (mentions(T, Last.Range, "fallthrough") ||
         (T.is(T.match(Within.End) - 1, tok::l_paren) && T.is(Within.End + 1, tok::r_paren)))) {
      if (!leaveWith(V, Last, Rule))
        Report(Last.Range.Begin);
      return;
    }
  }
  // After all else that follows the scope's last statement, and inside a brace that we add.
  if (const std::optional<Place> At = V.W.places().after(Within.last()))
    V.U.Changes.insert({*At,
                        Role::Trailing,
                        {Within.Begin - 1, Within.End},
                        V.Text.leaveNow(*At, Rule),
                        V.Name,
                        "last"});
  else
    Report(Within.End);
}

} // namespace debug_print::plugin

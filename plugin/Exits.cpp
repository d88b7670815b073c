// The end of a variable's scope, where no guard can see to it.
//
// nvcc ignores cleanup functions on the device, and a C++17 constexpr function may have no variable
// with a destructor. There, each way out of the scope gets a call of its own.
#include "Watch.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace debug_print::plugin {
namespace {

// Whether the token is in a constexpr function, or in a lambda that may be evaluated for one, for a
// constexpr variable or for an assertion.
bool mayBeConstant(const Tokens &T, Index I) {
  for (Index Open = T.parent(I); Open != None; Open = T.parent(Open)) {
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

// The part of a returned value that is evaluated first, and that may be put in parentheses.
Span firstOperand(const Tokens &T, Span Value) {
  while (T.is(Value.Begin, tok::l_brace) && !T.inside(Value.Begin).empty())
    Value = splitAtCommas(T, T.inside(Value.Begin), Context::Expression).front();
  return T.is(Value.Begin, tok::l_brace, tok::period) || T.is(Value.last(), tok::ellipsis) ? Span{}
                                                                                           : Value;
}

} // namespace

bool Watch::lacksGuards() const {
  clang::Preprocessor &PP = T.preprocessor();
  return PP.getLangOpts().CUDAIsDevice && !PP.getLangOpts().CPlusPlus20 &&
         PP.isMacroDefined("__NVCC__") && mayBeConstant(T, Scope.Begin);
}

// A temporary dumps once the result is computed, which matters if that changes the variable.
bool Watch::leaveAfterResult(const Statement &Return, StringRef Rule) {
  const Span Value{skipAttributes(T, Return.Range.Begin) + 1, Return.Range.last()};
  const Span First = firstOperand(T, Value);
  const auto Open = [&](const Place &At) {
    return formatv("(DEBUG_PRINT_LEAVE_AFTER({0}, {1}), ", variableName(At), Rule);
  };
  return !First.empty() &&
         W.wrap(First, Variable.Decl.Name, "leave", Open, [](const Place &) { return ")"; });
}

void Watch::followJumps(Span Within, StringRef Rule) {
  const auto Leave = [&](const Place &At) {
    return formatv("DEBUG_PRINT_LEAVE({0}, {1});", variableName(At), Rule);
  };
  for (const Index I : llvm::seq(Within.Begin, Within.End)) {
    if (!(T.is(I, tok::kw_return) ||
          (T.is(I, tok::kw_break, tok::kw_continue) && jumpsOutOf(T, Within, I))) ||
        enclosingLambda(I) != None)
      continue;
    const Statement S = *statementAt(T, I);
    const bool Writes = llvm::any_of(Effects, [&](const Effect &E) {
      return S.Range.contains(E.At) &&
             (E.Kind == Effect::Write || (E.writes() && T.parent(E.At) > I));
    });
    if (!canReach(I) ||
        !(Writes ? leaveAfterResult(S, Rule) : W.addBefore(S, Variable.Decl.Name, "leave", Leave)))
      U.Report.report(I, Diag::HiddenMoment, {T.word(Variable.Decl.Name).str(), "exit"});
  }
}

void Watch::followExits(Span Within, StringRef Rule) {
  followJumps(Within, Rule);
  if (const std::optional<Place> At = W.places().after(Within.End - 1))
    // After all else that follows the scope's last statement, and inside a brace that we add.
    U.Changes.insert({*At,
                      Role::Trailing,
                      {Within.Begin - 1, Within.End},
                      formatv("DEBUG_PRINT_LEAVE({0}, {1});", variableName(*At), Rule),
                      Variable.Decl.Name,
                      "last"});
  else
    U.Report.report(Within.End, Diag::HiddenMoment, {T.word(Variable.Decl.Name).str(), "exit"});
}

} // namespace debug_print::plugin

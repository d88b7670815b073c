#include "analysis/Addresses.h"

#include "analysis/Uses.h"

namespace debug_print::plugin {
namespace {

constexpr int MaxLocals = 4;

// The operand of one cast, conversion or unary operator; otherwise the span itself.
Span peelOnce(const Tokens &T, Span S) {
  if (T.is(S.Begin, tok::amp, tok::star))
    return {S.Begin + 1, S.End};
  if (T.is(S.Begin, tok::l_paren)) {
    const Index After = T.next(S.Begin);
    if (After == S.End)
      return T.inside(S.Begin);
    return !T.word(After).empty() || T.is(After, tok::amp, tok::l_paren) ? Span{After, S.End} : S;
  }
  if (!T.is(S.last(), tok::r_paren) || startOfPostfix(T, S.last()) != S.Begin)
    return S;
  const Index Paren = T.match(S.last());
  const Index Callee = calleeOf(T, Paren);
  const Span Arguments = T.inside(Paren);
  if (Callee == None || !hasWordWith(T, {Callee, Callee + 1},
                                     {"cast", "cvta", "smem", "shared", "ptr", "addr", "handle",
                                      "data", "32", "64", "uint", "unsigned"}))
    return S;
  if (T.is(Callee - 1, tok::period, tok::arrow))
    return Arguments.empty() ? Span{S.Begin, Callee - 1} : S;
  return splitAtCommas(T, Arguments, Context::Expression).size() == 1 ? Arguments : S;
}

Span peel(const Tokens &T, Span S) {
  while (!S.empty()) {
    const Span Inner = peelOnce(T, S);
    if (Inner.size() == S.size())
      break;
    S = Inner;
  }
  return S;
}

Span valueOf(const Tokens &T, const Declarator &D) {
  const Span Given = D.Initializer;
  if (Given.empty())
    return {};
  if (T.is(Given.Begin, tok::equal))
    return {Given.Begin + 1, Given.End};
  return T.is(Given.Begin, tok::l_brace) ? T.inside(Given.Begin) : Given;
}

} // namespace

std::string textOf(const Tokens &T, Span S) {
  std::string Text = T.spelling(S);
  llvm::erase(Text, ' ');
  return Text;
}

Address addressOf(const Tokens &T, Span Operand, Index Stop) {
  Address A;
  A.Path = peel(T, Operand);
  for (int Steps = 0; A.Path.size() == 1 && Steps < MaxLocals; ++Steps) {
    const std::optional<Local> L = lookUpLocal(T, A.Path.Begin);
    const Span Value = L && L->Decl.Name != Stop ? peel(T, valueOf(T, L->Decl)) : Span();
    // Two calls that are spelled alike may give different addresses.
    if (Value.empty() || !T.is(Value.Begin, tok::identifier) || T.is(Value.last(), tok::r_paren))
      break;
    A.Path = Value;
    A.IsRecalled = true;
  }
  if (A.Path.empty() || !T.is(A.Path.Begin, tok::identifier, tok::kw_this))
    return {};

  const Index Bracket = T.find(A.Path, tok::l_square);
  const Index Plus = T.find(A.Path, tok::plus);
  if (Bracket != None && (Plus == None || Bracket < Plus)) {
    A.Subscript = T.inside(Bracket);
    A.Key = textOf(T, {A.Path.Begin, Bracket}) + textOf(T, {T.next(Bracket), A.Path.End});
  } else if (Plus != None) {
    A.Subscript = {Plus + 1, A.Path.End};
    A.Key = textOf(T, {A.Path.Begin, Plus});
  } else {
    A.Key = textOf(T, A.Path);
  }
  return A;
}

bool startsFrom(const Tokens &T, const Address &A, Index Name) {
  if (A.Path.empty() || T.word(A.root()) != T.word(Name))
    return false;
  const std::optional<Local> L = lookUpLocal(T, A.root());
  return L && L->Decl.Name == Name;
}

} // namespace debug_print::plugin

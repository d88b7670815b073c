#include "analysis/Uses.h"

#include "llvm/ADT/Sequence.h"

namespace debug_print::plugin {

std::optional<Effect> releaseBy(const Tokens &T, Callees &Functions, const Path &P) {
  const auto Found = [](Effect::Kinds Kind, Fate Certainty = Fate::Freed) {
    return Certainty == Fate::Kept ? std::nullopt : std::optional(Effect{Kind, None, Certainty});
  };
  if (P.Method != None)
    return Found(Effect::FreePart, isObserver(T.word(P.Method)) ? Fate::Kept : Fate::Unknown);
  const Effect::Kinds Free = P.IsPart || P.IsAddress ? Effect::FreePart : Effect::Free;
  if (isDeleted(T, P))
    return Found(Free);
  if (!P.IsBare && !P.leadsToElements())
    return std::nullopt;
  if (P.IsBare && !P.IsPart && T.is(P.Range.End, tok::semi) &&
      T.is(P.Range.Begin - 1, tok::kw_return, tok::kw_co_return, tok::kw_throw))
    return Found(Effect::Return);
  if (P.IsBare && T.is(P.Range.Begin, tok::kw_static_cast) &&
      T.is(T.previous(P.Range.End) - 2, tok::ampamp))
    return Found(Effect::Forward);

  const std::optional<Argument> Given = argumentOf(T, P);
  if (!Given)
    return std::nullopt;
  const Index Callee = calleeOf(T, Given->Paren);
  if (P.IsBare && Given->Range.size() == T.inside(Given->Paren).size() && Callee != None &&
      Functions.castsToRvalue(Callee))
    return Found(T.word(Callee) == "move" ? Effect::Move : Effect::Forward);
  return Found(Free, P.leadsToElements() ? Functions.fateOf(*Given) : Fate::Kept);
}

bool invalidatesElements(const Tokens &T, const Path &P) {
  static constexpr StringRef Methods[] = {"assign",    "clear",         "emplace", "emplace_back",
                                          "erase",     "insert",        "pop",     "pop_back",
                                          "pop_front", "push_back",     "reserve", "reset",
                                          "resize",    "shrink_to_fit", "swap"};
  if (P.Method != None)
    return llvm::is_contained(Methods, T.word(P.Method));
  // other.swap(container), and container.erase(iterator)
  const std::optional<Argument> Given = P.IsBare ? argumentOf(T, P) : std::nullopt;
  const StringRef Callee = Given ? T.word(calleeOf(T, Given->Paren)) : "";
  return Callee == "swap" || Callee == "erase";
}

bool isStreamed(const Tokens &T, const Path &P) {
  const bool IsRead = T.is(P.Range.Begin - 1, tok::greatergreater) &&
                      T.is(P.Range.End, tok::semi, tok::greatergreater, tok::r_paren);
  const std::optional<Statement> S =
      IsRead || T.is(P.Range.End, tok::lessless) ? statementAt(T, P.Range.Begin) : std::nullopt;
  if (!S || !IsRead)
    return S && S->Range.Begin == P.Range.Begin;
  const Index Open = T.parent(P.Range.Begin);
  const Index First = std::max(S->Range.Begin, Open + 1);
  for (Index I = First; I < P.Range.Begin; I = T.next(I))
    if (isAssignment(T, I) || T.is(I, tok::kw_return) || T[I].isLiteral())
      return false;
  if (First == S->Range.Begin)
    return true;
  const std::optional<Local> Left = lookUpLocal(T, First);
  return T.word(First + 2) == "cin" || T.word(First) == "cin" ||
         (Left && hasWordWith(T, Left->Decl.Specifiers, {"stream"}));
}

bool hasWordWith(const Tokens &T, Span S, std::initializer_list<StringRef> Parts) {
  return llvm::any_of(llvm::seq(S.Begin, std::max(S.Begin, S.End)), [&](Index I) {
    return llvm::any_of(Parts, [&](StringRef Part) { return T.word(I).contains(Part); });
  });
}

} // namespace debug_print::plugin

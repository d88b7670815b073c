#include "analysis/Paths.h"

namespace debug_print::plugin {
namespace {

void dereference(Path &P) {
  P.Indirection -= P.Indirection > 0 ? 1 : 0;
  P.IsBare = P.IsAddress = P.IsNumber = false;
  P.IsPart = true;
}

void becomePointer(Path &P) {
  P.Indirection = 1;
  P.IsBare = false;
}

void enterMember(const Tokens &T, Path &P) {
  static constexpr StringRef ToElement[] = {"at", "front", "back"};
  static constexpr StringRef ToPointer[] = {"data", "begin", "end", "get", "data_ptr"};
  const Index Name = P.Range.End + (T.is(P.Range.End + 1, tok::kw_template) ? 2 : 1);
  const Index Call = std::max(Name + 1, skipAngles(T, Name + 1, Context::Expression));
  dereference(P);
  P.Range.End = T.is(Call, tok::l_paren) ? T.next(Call) : Name + 1;
  if (!T.is(Call, tok::l_paren))
    P.IsBare = true; // a field may be an array or a pointer
  else if (llvm::is_contained(ToPointer, T.word(Name)))
    becomePointer(P);
  else if (!llvm::is_contained(ToElement, T.word(Name)))
    P.Method = Name;
}

bool leaveCastOrParentheses(const Tokens &T, Path &P) {
  const Index Before = P.Range.Begin - 1;
  const Index Open = T.parent(P.Range.Begin);
  const bool IsSum = T.is(Before, tok::plus) || T.is(P.Range.End, tok::plus, tok::minus);
  const bool IsOffset = P.IsOffset || (IsSum && P.Indirection == 0);
  Index TypeEnd = None;
  if (T.is(Before, tok::r_paren) && T.is(Before - 1, tok::star, tok::amp)) {
    TypeEnd = Before - 1;
    P.Range.Begin = T.match(Before);
  } else if (!T.is(Open, tok::l_paren) || !fills(T, P, T.inside(Open))) { // NOLINT(*-branch-clone)
    return false;
  } else if (const Index Callee = calleeOf(T, Open); Callee && !T.is(Callee, tok::identifier)) {
    TypeEnd = Open - 2;
    P.Range = {Callee, T.next(Open)};
  } else if (Callee == None && !endsOperand(T, Open - 1) && controlKeywordOf(T, Open) == None &&
             !T.is(Open - 1, tok::kw_sizeof, tok::kw_decltype)) {
    P.Range = {Open, T.next(Open)};
  } else {
    return false;
  }
  P.IsOffset = IsOffset;
  if (T.is(TypeEnd, tok::star))
    becomePointer(P);
  return true;
}

} // namespace

Path pathFrom(const Tokens &T, Index Mention, unsigned Indirection, bool IsNumber) {
  Path P{{Mention - (T.is(Mention - 2, tok::kw_this) && T.is(Mention - 1, tok::arrow) ? 2 : 0),
          Mention + 1},
         Indirection};
  P.IsNumber = IsNumber;
  while (P.Method == None) {
    const Index Before = P.Range.Begin - 1;
    const Index After = P.Range.End;
    if (T.is(After, tok::l_square, tok::l_paren)) {
      dereference(P);
      if (mentions(T, {After, T.match(After)}, "_"))
        becomePointer(P); // a slice of a CuTe tensor
      P.Range.End = T.next(After);
    } else if (T.is(After, tok::period, tok::arrow)) {
      enterMember(T, P);
    } else if (T.is(Before, tok::star, tok::amp) && !endsOperand(T, Before - 1) &&
               !T.is(After, tok::plusplus, tok::minusminus)) {
      if (T.is(Before, tok::star))
        dereference(P);
      else
        P = {P.Range, P.Indirection + 1, false, true, P.IsPart, false, P.IsOffset};
      --P.Range.Begin;
    } else if (!leaveCastOrParentheses(T, P)) {
      break;
    }
  }
  return P;
}

bool fills(const Tokens &T, const Path &P, Span S) {
  const bool StartsIt = P.Range.Begin == S.Begin ||
                        T.is(P.Range.Begin - 1, tok::question, tok::colon) ||
                        (P.leadsToElements() && T.is(P.Range.Begin - 1, tok::plus));
  const bool EndsIt = P.Range.End == S.End || T.is(P.Range.End, tok::colon);
  const bool Offset = P.leadsToElements() && T.is(P.Range.End, tok::plus, tok::minus);
  return StartsIt && (EndsIt || Offset) && splitAtCommas(T, S, Context::Expression).size() == 1;
}

std::optional<Argument> argumentOf(const Tokens &T, const Path &P) {
  const Index Paren = T.parent(P.Range.Begin);
  if (!T.is(Paren, tok::l_paren) || controlKeywordOf(T, Paren) != None ||
      T.is(Paren - 1, tok::kw_sizeof, tok::kw_decltype))
    return std::nullopt;
  const std::vector<Span> All = splitAtCommas(T, T.inside(Paren), Context::Expression);
  const auto Own = llvm::find_if(All, [&](Span S) { return S.contains(P.Range.Begin); });
  if (Own == All.end() || !fills(T, P, *Own))
    return std::nullopt;
  return Argument{Paren, static_cast<size_t>(Own - All.begin()), *Own};
}

bool isDeleted(const Tokens &T, const Path &P) {
  const auto IsDelete = [&](Index Last) {
    return T.is(Last, tok::kw_delete) ||
           (T.is(Last, tok::r_square) && T.is(Last - 2, tok::kw_delete));
  };
  const Index Before = P.Range.Begin - 1;
  return IsDelete(Before) || (T.is(Before, tok::l_paren) && IsDelete(Before - 1));
}

} // namespace debug_print::plugin

#include "syntax/Declarations.h"

#include <set>

namespace debug_print::plugin {
namespace {

bool isNumberKeyword(const Tokens &T, Index I) {
  return T.is(I, tok::kw_bool, tok::kw_char, tok::kw_short, tok::kw_int, tok::kw_long,
              tok::kw_signed, tok::kw_unsigned, tok::kw_float, tok::kw_double, tok::kw_wchar_t,
              tok::kw_char8_t, tok::kw_char16_t, tok::kw_char32_t, tok::kw___int128,
              tok::kw__Float16, tok::kw___bf16, tok::kw_half);
}

bool isQualifier(const Tokens &T, Index I) {
  return T.is(I, tok::kw_const, tok::kw_volatile, tok::kw_restrict);
}

bool isOtherSpecifier(const Tokens &T, Index I) {
  return isQualifier(T, I) ||
         T.is(I, tok::kw_static, tok::kw_extern, tok::kw_constexpr, tok::kw_constinit,
              tok::kw_register, tok::kw_thread_local, tok::kw___thread, tok::kw_inline,
              tok::kw_mutable, tok::kw_typename, tok::kw___extension__, tok::kw__Complex,
              tok::kw_this) ||
         T.word(I) == "__shared__" || T.word(I) == "__grid_constant__";
}

Index skipName(const Tokens &T, Index I) {
  for (bool WantsName = true;;) {
    if (T.is(I, tok::coloncolon, tok::kw_template))
      WantsName = true;
    else if (T.is(I, tok::identifier) && WantsName)
      WantsName = false;
    else if (skipAngles(T, I, Context::Type) == None)
      return I;
    I = T.is(I, tok::less) ? skipAngles(T, I, Context::Type) : I + 1;
  }
}

// The end of the specifiers, or None if they name no type.
Index skipSpecifiers(const Tokens &T, Span S) {
  bool SawType = false;
  Index I = skipAttributes(T, S.Begin);
  for (; I < S.End; I = skipAttributes(T, I)) {
    const bool IsClassKey = T.is(I, tok::kw_struct, tok::kw_class, tok::kw_union, tok::kw_enum);
    if (isOtherSpecifier(T, I) || (IsClassKey && classBodyAfter(T, I) == None)) {
      ++I;
      continue;
    }
    if (IsClassKey)
      I = T.next(classBodyAfter(T, I));
    else if (isNumberKeyword(T, I) || T.is(I, tok::kw_auto, tok::kw_void))
      ++I;
    else if (T.is(I, tok::kw_decltype, tok::kw_typeof))
      I = T.is(T.next(I + 1), tok::coloncolon) ? skipName(T, T.next(I + 1)) : T.next(I + 1);
    else if (!SawType && T.is(I, tok::identifier, tok::coloncolon))
      I = skipName(T, I);
    else
      break;
    SawType = true;
  }
  return SawType ? I : None;
}

// f(*p) is a call, and T (*p)[4] a declaration.
bool opensNestedDeclarator(const Tokens &T, Index I) {
  return T.is(I, tok::l_paren) && T.is(I + 1, tok::star, tok::amp, tok::ampamp) &&
         T.is(T.next(I), tok::l_square, tok::l_paren);
}

// Returns false if the tokens are no declarator.
bool parseDeclarator(const Tokens &T, Declarator &D) {
  Index I = skipAttributes(T, D.Range.Begin);
  Index Nested = None;
  for (; I < D.Range.End; I = skipAttributes(T, I + 1)) {
    if (T.is(I, tok::star)) {
      D.IsPointer = true;
      ++D.Indirection;
    } else if (T.is(I, tok::amp, tok::ampamp)) {
      D.IsReference = true;
    } else if (T.is(I, tok::identifier) && T.is(skipName(T, I) - 1, tok::coloncolon)) {
      I = skipName(T, I) - 1; // the class of a pointer to a member
    } else if (T.is(I, tok::ellipsis)) {
      D.IsPack = true;
    } else if (Nested == None && opensNestedDeclarator(T, I)) {
      Nested = I;
    } else if (!isQualifier(T, I)) {
      break;
    }
  }
  if (I < D.Range.End && T.is(I, tok::identifier))
    D.Name = I++;
  if (Nested != None)
    I = T.is(T.next(Nested), tok::l_paren) ? T.next(T.next(Nested)) : T.next(Nested);
  for (I = skipAttributes(T, I); I < D.Range.End && T.is(I, tok::l_square);
       I = skipAttributes(T, T.next(I)))
    ++D.Indirection;
  if (I >= D.Range.End)
    return true;
  D.IsBitField = T.is(I, tok::colon);
  if (!D.IsBitField)
    D.Initializer = {I, D.Range.End};
  return T.is(I, tok::equal, tok::colon) ||
         (T.is(I, tok::l_paren, tok::l_brace) && T.next(I) == D.Range.End);
}

std::vector<Declarator> parseBindings(const Tokens &T, Span Specifiers, Index Open, Index End) {
  std::vector<Declarator> Names;
  for (const Span Piece : splitAtCommas(T, T.inside(Open), Context::Type)) {
    Declarator &D = Names.emplace_back();
    D.Name = Piece.Begin;
    D.Range = Piece;
    D.Specifiers = Specifiers;
    D.Initializer = {T.next(Open), End};
    D.IsReference = D.IsBinding = true;
  }
  return Names;
}

// A condition may look like a declaration: `ok && t(i)`, `a * b`.
std::vector<Declarator> parseClause(const Tokens &T, Span Clause) {
  std::vector<Declarator> All = parseDeclaration(T, Clause);
  const bool IsInitializer = T.opens(Clause.Begin - 1) && T.is(Clause.End, tok::semi);
  llvm::erase_if(All, [&](const Declarator &D) {
    return !IsInitializer && !D.IsBitField &&
           (D.Initializer.empty() || T.is(D.Initializer.Begin, tok::l_paren));
  });
  return All;
}

// Whether it reads a local number that is no constant.
bool dependsOnRunTime(const Tokens &T, Span Expression, std::set<Index> &Seen) {
  for (Index I = Expression.Begin; I < Expression.End; ++I) {
    if (T.is(I, tok::kw_sizeof, tok::kw_decltype, tok::kw_alignof))
      I = T.next(I + 1) - 1;
    else if (!T.is(I, tok::identifier) || T.is(I - 1, tok::period, tok::arrow, tok::coloncolon))
      continue;
    else if (const std::optional<Local> L = lookUpLocal(T, I);
             L && hasArithmeticType(T, L->Decl) && Seen.insert(L->Decl.Name).second &&
             T.find(L->Decl.Specifiers, tok::kw_constexpr) == None &&
             (T.find(L->Decl.Specifiers, tok::kw_const) == None || L->Decl.Initializer.empty() ||
              dependsOnRunTime(T, L->Decl.Initializer, Seen)))
      return true;
  }
  return false;
}

} // namespace

std::vector<Declarator> parseDeclaration(const Tokens &T, Span S) {
  const Span Specifiers{S.Begin, skipSpecifiers(T, S)};
  if (Specifiers.End == None)
    return {};
  const Index Bindings = Specifiers.End + (T.is(Specifiers.End, tok::amp, tok::ampamp) ? 1 : 0);
  if (T.is(Bindings, tok::l_square) && T.find(Specifiers, tok::kw_auto) != None)
    return parseBindings(T, Specifiers, Bindings, S.End);

  std::vector<Declarator> All;
  for (const Span Piece : splitAtCommas(T, {Specifiers.End, S.End}, Context::Type)) {
    Declarator &D = All.emplace_back();
    D.Range = Piece;
    D.Specifiers = Specifiers;
    if (!parseDeclarator(T, D) || (D.Name == None && !D.IsBitField))
      return {};
  }
  return All;
}

std::vector<Declarator> parseParameters(const Tokens &T, Index Paren) {
  std::vector<Declarator> All;
  for (const Span Piece : splitAtCommas(T, T.inside(Paren), Context::Type)) {
    Declarator &D = All.emplace_back();
    D.Specifiers = {Piece.Begin, std::max(Piece.Begin, skipSpecifiers(T, Piece))};
    D.Range = {D.Specifiers.End, Piece.End};
    parseDeclarator(T, D);
  }
  return All;
}

bool hasArithmeticType(const Tokens &T, const Declarator &D) {
  for (Index I = D.Specifiers.Begin; I < D.Specifiers.End;
       I = nextOutsideAngles(T, I, Context::Type)) {
    StringRef Name = T.word(I);
    if (isNumberKeyword(T, I) || Name == "size_t" || Name == "ptrdiff_t" ||
        (Name.consume_back("_t") && (Name.rtrim("0123456789").ltrim('u') == "int")))
      return true;
  }
  return false;
}

bool hasConstType(const Tokens &T, const Declarator &D) {
  // const auto p = q makes the pointer const, not what it points to.
  if (D.Indirection == 0 && !D.IsReference)
    return false;
  for (Index I = D.Specifiers.Begin; I < D.Specifiers.End;
       I = nextOutsideAngles(T, I, Context::Type))
    if (T.is(I, tok::kw_const))
      return true;
  return false;
}

bool isAutomatic(const Tokens &T, const Declarator &D) {
  return !D.IsReference && !hasCudaAttribute(T, D.Specifiers, "shared") &&
         T.find(D.Specifiers, tok::kw_static) == None &&
         T.find(D.Specifiers, tok::kw_extern) == None;
}

unsigned variableLengthRank(const Tokens &T, const Declarator &D) {
  // The bound of a parameter means nothing.
  if (T.is(T.parent(D.Name), tok::l_paren))
    return 0;
  unsigned Rank = 0;
  bool Varies = false;
  std::set<Index> Seen;
  for (Index I = skipAttributes(T, D.Name + 1); T.is(I, tok::l_square);
       I = skipAttributes(T, T.next(I)), ++Rank)
    Varies = Varies || dependsOnRunTime(T, T.inside(I), Seen);
  return Varies ? Rank : 0;
}

std::vector<Declarator> declarationAround(const Tokens &T, Index I) {
  const std::optional<Statement> S = statementAt(T, I);
  if (!S)
    return {};
  for (Index Open = T.parent(I); Open > S->Range.Begin; Open = T.parent(Open))
    if (controlKeywordOf(T, Open) != None)
      return parseClause(T, clauseAround(T, Open, I));
  return parseDeclaration(T, {S->Range.Begin, S->Range.last()});
}

std::optional<Local> localDeclaredAt(const Tokens &T, Index I) {
  Index Open = T.parent(I);
  if (T.is(Open, tok::l_square) || opensNestedDeclarator(T, Open))
    Open = T.parent(Open);
  std::vector<Declarator> Candidates;
  Index ScopeEnd = None;
  if (const Index Keyword = controlKeywordOf(T, Open); Keyword && !T.is(Keyword, tok::kw_catch)) {
    Candidates = parseClause(T, clauseAround(T, Open, I));
    ScopeEnd = endOfStatement(T, Keyword);
  } else if (T.is(Open, tok::l_paren)) {
    if (const Index Body = bodyAfter(T, Open)) {
      Candidates = parseParameters(T, Open);
      ScopeEnd = T.match(Body);
    }
  } else if (const std::optional<Statement> S = statementAt(T, I); S && S->Range.Begin > Open) {
    Candidates = parseDeclaration(T, {S->Range.Begin, S->Range.last()});
    ScopeEnd = S->InBlock ? T.match(Open) : S->Range.End;
  }
  for (const Declarator &D : Candidates)
    if (D.Name == I)
      return Local{D, ScopeEnd};
  return std::nullopt;
}

std::optional<Local> lookUpLocal(const Tokens &T, Index Use) {
  if (!T.is(Use, tok::identifier))
    return std::nullopt;
  const Span Function = outermostFunction(T, Use);
  const auto [Entry, IsNew] = T.memo().Declarers.try_emplace({Function.Begin, T.word(Use)});
  if (IsNew)
    llvm::copy_if(T.occurrences(T.word(Use), Function), std::back_inserter(Entry->second),
                  [&](Index I) { return localDeclaredAt(T, I).has_value(); });
  for (auto I = llvm::lower_bound(Entry->second, Use); I != Entry->second.begin();)
    if (std::optional<Local> Found = localDeclaredAt(T, *--I); Use < Found->ScopeEnd)
      return Found;
  return std::nullopt;
}

} // namespace debug_print::plugin

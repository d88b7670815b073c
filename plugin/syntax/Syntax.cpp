#include "syntax/Syntax.h"

namespace debug_print::plugin {
namespace {

bool isStandardAttribute(const Tokens &T, Index I) {
  return T.is(I, tok::l_square) && T.is(I + 1, tok::l_square) && T.match(I + 1) + 1 == T.match(I);
}

bool isAttributeKeyword(const Tokens &T, Index I) {
  return T.is(I, tok::kw___attribute, tok::kw_alignas, tok::kw___declspec) &&
         T.is(I + 1, tok::l_paren);
}

int anglesClosedBy(const Tokens &T, Index I) {
  if (T.is(I, tok::greatergreatergreater))
    return 3;
  return T.is(I, tok::greatergreater) ? 2 : static_cast<int>(T.is(I, tok::greater));
}

bool mayPrecedeAngles(const Tokens &T, Index I) {
  return T.is(I, tok::identifier, tok::kw_template, tok::kw_static_cast, tok::kw_reinterpret_cast,
              tok::kw_const_cast, tok::kw_dynamic_cast);
}

// The `<` of the template arguments that end at `Greater`.
Index openingAngle(const Tokens &T, Index Greater) {
  int Depth = 0;
  for (Index I = Greater; I > T.parent(Greater) && !T.is(I, tok::semi, tok::equal);
       I = T.previous(I)) {
    Depth += anglesClosedBy(T, I) - static_cast<int>(T.is(I, tok::less));
    if (Depth == 0)
      return mayPrecedeAngles(T, I - 1) ? I : None;
  }
  return None;
}

bool isSpacedLikeComparison(const Tokens &T, Index Less) {
  return T.is(Less - 1, tok::identifier) && T[Less].hasLeadingSpace() &&
         T[Less + 1].hasLeadingSpace();
}

Index endOfAngles(const Tokens &T, Index Less, Context Where, bool EveryLessOpens) {
  Index I = Less + 1;
  for (int Depth = 1; Depth > 0; I = T.next(I)) {
    if (I >= T.end() || T.closes(I) || T.is(I, tok::semi) ||
        (T.is(I, tok::equal) && Where != Context::TemplateHead))
      return None;
    Depth += static_cast<int>(
        T.is(I, tok::less) && mayPrecedeAngles(T, I - 1) &&
        (EveryLessOpens || !(isSpacedLikeComparison(T, I) || T[I + 1].isLiteral())));
    Depth -= anglesClosedBy(T, I);
  }
  return I;
}

bool bracesAreValue(const Tokens &T, Index Open) {
  return capturesOf(T, Open) != None || T.is(Open - 1, tok::identifier) ||
         anglesClosedBy(T, Open - 1) != 0;
}

bool holdsStatements(const Tokens &T, Index Open) {
  for (Index I = Open + 1; I < T.match(Open); I = T.next(I))
    if (T.is(I, tok::semi, tok::kw_if, tok::kw_for, tok::kw_while, tok::kw_switch, tok::kw_try) ||
        (T.is(I, tok::l_brace) && T.is(I - 1, tok::l_brace, tok::r_brace, tok::colon) &&
         holdsStatements(T, I)))
      return true;
  return false;
}

Index bodyAfterInitializers(const Tokens &T, Index Colon) {
  for (Index I = Colon + 1; I < T.end() && !T.is(I, tok::semi) && !T.closes(I);
       I = nextOutsideAngles(T, I, Context::Type))
    if (T.is(I, tok::l_brace) && T.is(I - 1, tok::r_paren, tok::r_brace, tok::ellipsis))
      return I;
  return None;
}

Brace readBrace(const Tokens &T, Index Open) {
  if (T.is(Open - 2, tok::kw_extern) && T[Open - 1].isLiteral())
    return Brace::Namespace;
  for (Index I = startOfDeclaration(T, Open); I < Open;
       I = nextOutsideAngles(T, I, Context::Type)) {
    if (T.is(I, tok::kw_namespace))
      return Brace::Namespace;
    if (T.is(I, tok::kw_struct, tok::kw_class, tok::kw_union, tok::kw_enum) &&
        classBodyAfter(T, I) == Open)
      return Brace::Class;
  }
  return holdsStatements(T, Open) ? Brace::Code : Brace::List;
}

} // namespace

Index skipAttributes(const Tokens &T, Index I) {
  while (isStandardAttribute(T, I) || isAttributeKeyword(T, I))
    I = T.next(T.opens(I) ? I : I + 1);
  return I;
}

Index startOfAttributes(const Tokens &T, Index I) {
  while (T.closes(I - 1)) {
    const Index Open = T.match(I - 1);
    if (!isStandardAttribute(T, Open) && !isAttributeKeyword(T, Open - 1))
      break;
    I = T.is(Open, tok::l_square) ? Open : Open - 1;
  }
  return I;
}

bool hasCudaAttribute(const Tokens &T, Span S, StringRef Name) {
  for (Index I = S.Begin; I < S.End; ++I)
    if (T.word(I).trim('_') == Name &&
        (T.word(I) != Name || T.is(T.parent(T.parent(I)) - 1, tok::kw___attribute)))
      return true;
  return false;
}

bool isInAttribute(const Tokens &T, Index I) {
  for (Index Open = T.parent(I); Open != None; Open = T.parent(Open))
    if (isStandardAttribute(T, Open))
      return true;
  return false;
}

Index skipAngles(const Tokens &T, Index Less, Context Where) {
  if (!T.is(Less, tok::less) || !mayPrecedeAngles(T, Less - 1) ||
      (Where == Context::Expression && isSpacedLikeComparison(T, Less)))
    return None;
  Index I = endOfAngles(T, Less, Where, true);
  if (I == None) // as in conditional_t<N < 3, A, B>
    I = endOfAngles(T, Less, Where, false);
  // In a < b, c > d, what follows is an operand.
  const bool OperandFollows = !T.word(I).empty() || T[I].isLiteral() ||
                              T.is(I, tok::minus, tok::exclaim, tok::tilde, tok::plusplus);
  return Where == Context::Expression && OperandFollows ? None : I;
}

Index nextOutsideAngles(const Tokens &T, Index I, Context Where) {
  const Index After =
      skipAngles(T, I, T.is(I - 1, tok::kw_template) ? Context::TemplateHead : Where);
  return After != None ? After : T.next(I);
}

std::vector<Span> splitAtCommas(const Tokens &T, Span S, Context Where) {
  std::vector<Span> Pieces;
  Index Start = S.Begin;
  for (Index I = S.Begin; I < S.End; I = nextOutsideAngles(T, I, Where))
    if (T.is(I, tok::comma))
      Pieces.push_back({std::exchange(Start, I + 1), I});
  if (!S.empty())
    Pieces.push_back({Start, S.End});
  return Pieces;
}

bool mentions(const Tokens &T, Span S, StringRef Name) { return !T.occurrences(Name, S).empty(); }

bool isAssignment(const Tokens &T, Index I) {
  return T.is(I, tok::equal, tok::plusequal, tok::minusequal, tok::starequal, tok::slashequal,
              tok::percentequal, tok::ampequal, tok::pipeequal, tok::caretequal, tok::lesslessequal,
              tok::greatergreaterequal);
}

bool endsOperand(const Tokens &T, Index I) {
  if (T.is(I, tok::r_paren)) // but not a control statement's head, nor a cast to a pointer
    return controlKeywordOf(T, T.match(I)) == None && !T.is(I - 1, tok::star, tok::amp);
  if (T.is(I, tok::r_brace)) // of a temporary or a lambda that is called
    return T.is(I + 1, tok::l_paren) && bracesAreValue(T, T.match(I));
  if (T.is(I, tok::r_square))
    return !isStandardAttribute(T, T.match(I));
  return T[I].isLiteral() || T.is(I, tok::identifier, tok::kw_this, tok::kw_true, tok::kw_false);
}

Index startOfPostfix(const Tokens &T, Index Last) {
  for (Index I = Last;;) {
    const Index Angle = anglesClosedBy(T, I) != 0 ? openingAngle(T, I) : None;
    if (Angle != None) {
      I = Angle - 1;
    } else if (T.closes(I)) {
      I = T.match(I);
      if (!endsOperand(T, I - 1) && anglesClosedBy(T, I - 1) == 0)
        return I;
      --I;
    } else if (T.is(I - 1, tok::period, tok::arrow, tok::coloncolon)) {
      if (!endsOperand(T, I - 2) && anglesClosedBy(T, I - 2) == 0)
        return I - 1;
      I -= 2;
    } else {
      return I;
    }
  }
}

Index calleeOf(const Tokens &T, Index Paren) {
  Index I = Paren - 1;
  if (T.is(I, tok::greatergreatergreater)) {
    Index Launch = I;
    while (Launch > T.parent(I) && !T.is(Launch, tok::lesslessless, tok::semi))
      Launch = T.previous(Launch);
    I = T.is(Launch, tok::lesslessless) ? Launch - 1 : I;
  }
  if (const Index Angle = anglesClosedBy(T, I) != 0 ? openingAngle(T, I) : None)
    I = Angle - 1;
  return mayPrecedeAngles(T, I) ? I : None;
}

bool isCall(const Tokens &T, Index Paren) {
  return T.is(Paren, tok::l_paren) && T.is(calleeOf(T, Paren), tok::identifier) &&
         !isInAttribute(T, Paren);
}

Index controlKeywordOf(const Tokens &T, Index Paren) {
  const Index I = Paren - (T.is(Paren - 1, tok::kw_constexpr) ? 2 : 1);
  return T.is(Paren, tok::l_paren) &&
                 T.is(I, tok::kw_if, tok::kw_for, tok::kw_while, tok::kw_switch, tok::kw_catch)
             ? I
             : None;
}

Span clauseAround(const Tokens &T, Index Paren, Index I) {
  Span Clause = T.inside(Paren);
  for (Index Semi = T.find(Clause, tok::semi); Semi != None; Semi = T.find(Clause, tok::semi))
    (Semi < I ? Clause.Begin : Clause.End) = Semi < I ? Semi + 1 : Semi;
  return Clause;
}

Index classBodyAfter(const Tokens &T, Index Key) {
  Index I = skipAttributes(T, Key + 1);
  while (T.is(I, tok::identifier, tok::coloncolon, tok::kw_class, tok::kw_struct, tok::less)) {
    // A second name, other than `final`, declares a variable: struct S s{};
    if (T.is(I, tok::identifier) && T.is(I - 1, tok::identifier) && T.word(I) != "final")
      return None;
    I = nextOutsideAngles(T, I, Context::Type);
  }
  if (T.is(I, tok::colon))
    while (I < T.end() && !T.is(I, tok::l_brace, tok::semi) && !T.closes(I))
      I = nextOutsideAngles(T, I, Context::Type);
  return T.is(I, tok::l_brace) ? I : None;
}

Index startOfDeclaration(const Tokens &T, Index I) {
  const auto IsAccess = [&](Index Colon) {
    return T.is(Colon, tok::colon) &&
           T.is(Colon - 1, tok::kw_public, tok::kw_protected, tok::kw_private);
  };
  while (!T.opens(I - 1) && !T.is(I - 1, tok::semi, tok::r_brace) && !IsAccess(I - 1))
    I = T.previous(I);
  return I;
}

Brace classifyBrace(const Tokens &T, Index Open) {
  llvm::DenseMap<Index, int> &Kinds = T.memo().BraceKinds;
  if (!Kinds.contains(Open))
    Kinds[Open] = static_cast<int>(readBrace(T, Open));
  return static_cast<Brace>(Kinds[Open]);
}

Index parametersOf(const Tokens &T, Index Begin) {
  for (Index I = skipAttributes(T, Begin);
       I < T.end() && !T.closes(I) && !T.is(I, tok::semi, tok::equal, tok::l_brace);
       I = skipAttributes(T, nextOutsideAngles(T, I, Context::Type))) {
    if (T.is(I, tok::kw_operator)) {
      I = T.next(I + 1);
      while (I < T.end() && !T.is(I, tok::l_paren))
        I = T.next(I);
      return I;
    }
    const Index Name = T.is(I, tok::l_paren) ? startOfAttributes(T, I) : None;
    if (Name != None && calleeOf(T, Name) != None && !T.is(I + 1, tok::star, tok::amp))
      return I;
  }
  return None;
}

StringRef functionName(const Tokens &T, Index Paren) {
  return T.word(calleeOf(T, startOfAttributes(T, Paren)));
}

bool isKernel(const Tokens &T, Index Paren) {
  return hasCudaAttribute(T, {startOfDeclaration(T, Paren), Paren}, "global");
}

Index bodyAfter(const Tokens &T, Index Paren) {
  for (Index I = T.next(Paren); I < T.end(); I = nextOutsideAngles(T, I, Context::Type)) {
    if (T.is(I, tok::semi, tok::equal, tok::comma, tok::question) || T.closes(I))
      break;
    if (T.is(I, tok::colon))
      return bodyAfterInitializers(T, I);
    const Index Before = T.is(I - 1, tok::r_paren) ? T.previous(I) - 1 : I - 1;
    const bool IsRequirements =
        T.is(Before, tok::kw_requires) &&
        (Before == I - 1 || T.is(Before - 1, tok::kw_requires, tok::ampamp, tok::pipepipe));
    if (T.is(I, tok::l_brace) && !IsRequirements)
      return I;
  }
  return None;
}

Index capturesOf(const Tokens &T, Index Open) {
  for (Index I = startOfAttributes(T, Open); !T.opens(I - 1); I = startOfAttributes(T, I)) {
    if (T.is(I - 1, tok::semi, tok::r_brace, tok::colon, tok::equal, tok::kw_else, tok::kw_do))
      break;
    I = T.previous(I);
    if (T.is(I, tok::l_square))
      return I;
  }
  return None;
}

} // namespace debug_print::plugin

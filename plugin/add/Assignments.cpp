#include "add/Assignments.h"

#include "analysis/Types.h"

#include "clang/Lex/Preprocessor.h"

namespace debug_print::plugin {
namespace {

// In *reinterpret_cast<T *>(&out[i]) it is `out`.
Index rootOf(const Tokens &T, Span Target) {
  for (Index I = Target.Begin; I < Target.End; ++I) {
    if (const Index After = skipAngles(T, I, Context::Type))
      I = After - 1;
    else if (T.is(I, tok::l_paren) && T.is(T.match(I) - 1, tok::star, tok::amp))
      I = T.match(I);
    else if (T.is(I, tok::identifier) && !T.is(I + 1, tok::coloncolon))
      return I;
  }
  return None;
}

std::optional<Assignment> storeIn(const Tokens &T, Span Call) {
  static constexpr StringRef Stores[] = {"__stcg", "__stcs", "__stwb", "__stwt", "atomicAdd"};
  if (!llvm::is_contained(Stores, T.word(Call.Begin)) || !T.is(Call.Begin + 1, tok::l_paren) ||
      T.next(Call.Begin + 1) != Call.End)
    return std::nullopt;
  const std::vector<Span> Arguments =
      splitAtCommas(T, T.inside(Call.Begin + 1), Context::Expression);
  if (Arguments.size() != 2 || T.is(Arguments[1].Begin, tok::l_brace) ||
      T.is(Arguments[1].last(), tok::ellipsis))
    return std::nullopt;
  return Assignment{Arguments[0], rootOf(T, Arguments[0]), Arguments[1], true};
}

bool isSum(const Tokens &T, Index Mention) {
  const std::optional<Statement> S = statementAt(T, Mention);
  const std::optional<Assignment> A = S ? assignmentIn(T, *S) : std::nullopt;
  return A && A->Target.Begin == Mention && T.is(A->Target.End, tok::plusequal, tok::minusequal);
}

// Whether the loop's statements, through any blocks and loops, are only this one.
bool holdsOnly(const Tokens &T, const Statement &Loop, const Statement &S) {
  for (Index I = Loop.Range.Begin; I < Loop.Range.End;
       I = T.is(I, tok::l_paren) ? T.next(I) : I + 1)
    if (T.is(I, tok::semi) && I != S.Range.last())
      return false;
  return true;
}

} // namespace

std::optional<Assignment> assignmentIn(const Tokens &T, const Statement &S) {
  const Span Whole{S.Range.Begin, S.Range.last()};
  const bool StartsExpression =
      T.is(Whole.Begin, tok::identifier, tok::star, tok::l_paren, tok::coloncolon, tok::kw_this,
           tok::plusplus, tok::minusminus, tok::kw_reinterpret_cast, tok::kw_static_cast);
  if (!StartsExpression || !T.is(Whole.End, tok::semi) || yieldsValue(T, S) ||
      !parseDeclaration(T, Whole).empty() ||
      splitAtCommas(T, Whole, Context::Expression).size() > 1)
    return std::nullopt;
  Assignment Found{};
  Index Operator = Whole.Begin;
  while (Operator < Whole.End && !isAssignment(T, Operator) &&
         !T.is(Operator, tok::question, tok::kw_operator, tok::l_brace))
    Operator = T.next(Operator);
  if (Operator < Whole.End && isAssignment(T, Operator))
    Found = {{Whole.Begin, Operator}, None, {Operator + 1, Whole.End}, false};
  else if (Whole.size() == 2 && T.is(Whole.Begin, tok::plusplus, tok::minusminus))
    Found.Target = {Whole.last(), Whole.End};
  else if (Whole.size() == 2 && T.is(Whole.last(), tok::plusplus, tok::minusminus))
    Found.Target = {Whole.Begin, Whole.last()};
  else
    return storeIn(T, Whole);

  // Two names in a row are a declaration that was not understood, and a reference cannot be bound to
  // every field.
  for (Index I = Found.Target.Begin; I < Found.Target.End; I = T.next(I))
    if (T.is(I, tok::identifier) &&
        (T.is(I - 1, tok::identifier, tok::greater, tok::greatergreater) ||
         (I != Whole.Begin && T.is(I - 1, tok::r_paren) && !T.is(Whole.Begin, tok::star)) ||
         quirksOf(T, T.word(I)) != 0))
      return std::nullopt;
  // float4 (x) = y, and a pointer to a function or an array.
  if (T.is(Whole.Begin, tok::identifier) && T.is(Whole.Begin + 1, tok::l_paren) &&
      (T.is(Whole.Begin + 2, tok::star, tok::amp) ||
       (T.is(Whole.Begin + 2, tok::identifier) && T.is(Whole.Begin + 3, tok::r_paren) &&
        !lookUpLocal(T, Whole.Begin) && !lookUpLocal(T, Whole.Begin + 2))))
    return std::nullopt;
  Found.Root = rootOf(T, Found.Target);
  return Found.Root != None ? std::optional(Found) : std::nullopt;
}

std::optional<Statement> summingLoop(const Tokens &T, const Variable &Sum, const Statement &S) {
  std::optional<Statement> Best;
  for (std::optional<Statement> Outer = enclosingStatement(T, S);
       Outer && Outer->Range.Begin > Sum.Decl.Name; Outer = enclosingStatement(T, *Outer)) {
    const Span Range = Outer->Range;
    if (mentions(T, Range, "return") || mentions(T, Range, "goto") ||
        !openMPWords(T, Range.Begin).empty() ||
        (Sum.Decl.Indirection == 0 && !holdsOnly(T, *Outer, S)) ||
        !llvm::all_of(T.occurrences(T.word(Sum.Decl.Name), Range),
                      [&](Index I) { return isSum(T, I); }))
      break;
    if (isLoop(T, *Outer))
      Best = Outer;
  }
  return Best;
}

Index startOfTerms(const Tokens &T, const Variable &Sum, const Statement &Loop) {
  const llvm::ArrayRef<Index> Terms = T.occurrences(T.word(Sum.Decl.Name), Loop.Range);
  for (std::optional<Statement> S = statementAt(T, Terms.front()); S; S = enclosingStatement(T, *S))
    if (S->Range.contains(Terms.back()))
      return S->Range.Begin;
  return Loop.Range.Begin;
}

bool isBoundByPragma(const Tokens &T, Index Begin) {
  const clang::SourceManager &SM = T.preprocessor().getSourceManager();
  return llvm::any_of(T.pragmasBefore(Begin), [&](const Pragma &P) {
    const char *const Start = SM.getCharacterData(P.Loc);
    const StringRef Line(Start, std::strcspn(Start, "\n"));
    const llvm::SmallVector<StringRef> Words = openMPWords(T, Begin);
    if (Words.empty())
      return Line.contains("vector") || Line.contains("ivdep") || Line.contains(" acc ");
    return llvm::any_of(Words, [](StringRef Word) {
      return llvm::is_contained({"atomic", "simd", "target", "scan"}, Word);
    });
  });
}

} // namespace debug_print::plugin

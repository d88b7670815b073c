// A closure holds its variables in the order of their first uses, and the host and the device must
// agree on that. So where an annotation comes first, the variables are named ahead of it, in the
// plain program's order.
#include "plan/Captures.h"

#include "analysis/Types.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace debug_print::plugin {
namespace {

bool isUnevaluated(const Tokens &T, Index I, Index Body) {
  for (; I > Body; I = T.parent(I))
    if (T.is(I - 1, tok::kw_sizeof, tok::kw_decltype, tok::kw_alignof, tok::kw_noexcept,
             tok::kw_typeof, tok::kw_static_assert))
      return true;
  return false;
}

bool mayBeDiscarded(const Tokens &T, Index I, Index Body) {
  for (std::optional<Statement> S = statementAt(T, I); S && S->Range.Begin > Body;
       S = enclosingStatement(T, *S))
    if (T.is(S->Range.Begin, tok::kw_if) && T.is(S->Range.Begin + 1, tok::kw_constexpr))
      return true;
  return false;
}

void addMembers(const Tokens &T, Index Class, llvm::StringSet<> &Names, int Depth = 0) {
  constexpr int MaxDepth = 8;
  for (const Declarator &Field : fieldsOf(T, Class))
    Names.insert(T.word(Field.Name));
  const Span Head{startOfDeclaration(T, Class), Class};
  for (Index I = Class + 1; I < T.match(Class); I = T.next(I)) {
    if (!T.is(I, tok::identifier) || !T.is(I + 1, tok::l_paren))
      continue;
    const Span Ahead{startOfDeclaration(T, I), I};
    if (parametersOf(T, Ahead.Begin) == I + 1 && !mentions(T, Head, T.word(I)) &&
        !mentions(T, Ahead, "static") && !mentions(T, Ahead, "friend"))
      Names.insert(T.word(I));
  }
  if (const Index Colon = T.find(Head, tok::colon); Colon != None && Depth < MaxDepth)
    for (const Index Base : classesNamedIn(T, {Colon + 1, Class}))
      if (Base < Class)
        addMembers(T, Base, Names, Depth + 1);
}

// The fields and methods that a member function may name without `this`.
llvm::StringSet<> membersInReach(const Tokens &T, Span Function) {
  const Index Open = T.parent(Function.Begin);
  const Index Name = calleeOf(T, parametersOf(T, Function.Begin));
  std::vector<Index> Classes;
  if (T.is(Open, tok::l_brace) && classifyBrace(T, Open) == Brace::Class)
    Classes = {Open};
  else if (const Index Class = T.is(Name - 1, tok::coloncolon) ? calleeOf(T, Name - 1) : None)
    Classes = classesNamedIn(T, {Class, Class + 1});
  llvm::StringSet<> Names;
  for (const Index Class : Classes)
    addMembers(T, Class, Names);
  return Names;
}

class Closure {
public:
  Closure(Unit &U, Index Body)
      : U(U), T(U.T), Body(Body), List(capturesOf(T, Body)), Function(outermostFunction(T, Body)),
        Members(membersInReach(T, Function)) {
    for (const Index I : llvm::seq(Body, T.match(Body)))
      if (const StringRef Name = capturedBy(I); !Name.empty() && !isInAttribute(T, I))
        FirstUses.insert({Name, I});
  }

  // `Annotations` are those in the lambda, in order.
  void keep(llvm::ArrayRef<const Annotation *> Annotations) {
    const Annotation *First = nullptr;
    Index Horizon = None; // the uses before it are overtaken
    for (const Annotation *A : Annotations) {
      const Index Overtaken = horizonOf(*A);
      First = First == nullptr && Overtaken != None ? A : First;
      Horizon = std::max(Horizon, Overtaken);
    }
    if (First != nullptr && !nameAhead(*First, Horizon) && isSeenByOneSide(*First))
      U.Report.report(First->Start, Diag::CannotPlace);
  }

private:
  // What the token makes the lambda capture by default: a variable's name, "this", or nothing.
  StringRef capturedBy(Index I) const {
    if (!T.is(I, tok::identifier, tok::kw_this) ||
        T.is(I - 1, tok::period, tok::arrow, tok::coloncolon) || (T.is(I + 1, tok::coloncolon)) ||
        isUnevaluated(T, I, List) || isAttributeName(I))
      return "";
    const std::optional<Local> Variable = lookUpLocal(T, I);
    const bool IsMember = !Variable && (T.is(I, tok::kw_this) || Members.contains(T.word(I)));
    if (!IsMember && (!Variable || Variable->Decl.Name > List || !isCapturable(Variable->Decl)))
      return "";
    const StringRef Name = IsMember ? "this" : T.word(I);
    const auto IsListed = [&](Index J) { return !T.is(J - 1, tok::equal, tok::l_paren); };
    return llvm::any_of(T.occurrences(Name, T.inside(List)), IsListed) || localDeclaredAt(T, I)
               ? ""
               : Name;
  }

  // `shape` in debug_print::shape(n), and `exit` in at(exit).
  bool isAttributeName(Index I) const {
    const Index Open = T.parent(I);
    const auto IsList = [&](Index Bracket) {
      return T.is(Bracket, tok::l_square) && T.is(Bracket - 1, tok::l_square);
    };
    return IsList(Open) || (IsList(T.parent(Open)) &&
                            llvm::is_contained({"at", "dtype", "gather"}, T.word(Open - 1)));
  }

  bool isCapturable(const Declarator &D) const {
    return !hasCudaAttribute(T, D.Specifiers, "shared") &&
           llvm::none_of(
               std::array{tok::kw_static, tok::kw_extern, tok::kw_thread_local, tok::kw_constexpr},
               [&](tok::TokenKind Kind) { return T.find(D.Specifiers, Kind) != None; });
  }

  // Whether the closure may be made on the host and called on the device, with only one of the two
  // passes seeing the annotation.
  bool isSeenByOneSide(const Annotation &A) const {
    const Span Head{Function.Begin, T.match(Function.last())};
    return T.preprocessor().getLangOpts().CUDA && T.dependsOnArchitecture(A.Start) &&
           !T.dependsOnArchitecture(List) && !hasCudaAttribute(T, Head, "global") &&
           (!hasCudaAttribute(T, Head, "device") || hasCudaAttribute(T, Head, "host"));
  }

  Index horizonOf(const Annotation &A) {
    Index Horizon = None;
    for (const Index I : llvm::seq(A.Range.Begin, A.Range.End)) {
      const StringRef Name = capturedBy(I);
      const Index Use = Name.empty() ? I : FirstUses.lookup(Name);
      if (Use != None && Use <= I)
        continue;
      const bool IsAdded = Use == None || mayBeDiscarded(T, Use, Body);
      if (IsAdded && isSeenByOneSide(A))
        U.Report.report(I, Diag::CapturedByOneSide, {Name.str()});
      else if (Use == None && Name != "this" && T.is(List + 1, tok::equal))
        Copied.insert({Name, I});
      Horizon = std::max(Horizon, Use == None ? T.match(Body) : Use);
    }
    // Some arguments of a logged call are read ahead of it.
    const std::optional<Statement> S = A.Start > Body ? statementAt(T, A.Start) : std::nullopt;
    if (S && !T.is(A.Range.End, tok::semi) && S->Range.Begin == A.Range.Begin &&
        parseDeclaration(T, {S->Range.Begin, S->Range.last()}).empty())
      Horizon = std::max(Horizon, S->Range.End);
    return Horizon;
  }

  // A use that captures what the plain use does, and has no effect.
  std::string idleUse(StringRef Name, Index Use, const std::string &Text) const {
    if (Name == "this")
      return "(void)this; ";
    const Declarator D = lookUpLocal(T, Use)->Decl;
    if (D.IsPack)
      return formatv("((void){0}, ...); ", Text);
    if (T.find(D.Specifiers, tok::kw_volatile) != None)
      return formatv("(void)__builtin_addressof({0}); ", Text);
    // Reading a constant does not capture it.
    return formatv("(void){0}{1}; ", D.Indirection == 0 && hasArithmeticType(T, D) ? "+" : "",
                   Text);
  }

  bool nameAhead(const Annotation &A, Index Horizon) {
    const Writer W(U, A);
    Span Beside{Body, T.next(Body) + 1};
    for (std::optional<Statement> S = statementAt(T, A.Start); S && S->Range.Begin > Body;
         S = enclosingStatement(T, *S))
      if (S->InBlock && T.parent(S->Range.Begin) == Body)
        Beside.Begin = S->Range.Begin;
    const std::optional<Place> At =
        Beside.Begin == Body ? W.places().entryOf(Body) : W.ahead(Beside.Begin);
    if (!At)
      return false;
    const auto TextOf = [&](Index I) { return W.places().text({I, I + 1}, *At); };
    std::string Code;
    for (const auto &[Name, Use] : FirstUses)
      if (Beside.Begin <= Use && Use < Horizon && !mayBeDiscarded(T, Use, Body))
        Code += idleUse(Name, Use, TextOf(Use));
    if (!T.preprocessor().getLangOpts().CUDAIsDevice)
      for (const auto &[Name, Use] : Copied)
        if (!lookUpLocal(T, Use)->Decl.IsPack && lookUpLocal(T, Use)->Decl.Indirection == 0)
          Code += formatv("{0}<decltype({1})>(); ", injected("note_added_capture"), TextOf(Use));
    if (!Code.empty() && !(At->inMacroBody() && !isSeenByOneSide(A)))
      U.Changes.insert({*At, Role::Leading, Beside, Code, Body, "captures"});
    return true;
  }

  Unit &U;
  const Tokens &T;
  Index Body;
  Index List;
  Span Function;
  llvm::StringSet<> Members;
  llvm::MapVector<StringRef, Index> FirstUses; // in the plain program
  llvm::MapVector<StringRef, Index> Copied;    // for an annotation alone
};

// The body of the lambda that this bracket is the body or the parameters of, if it has a default.
Index capturingBody(const Tokens &T, Index Open) {
  const Index Body = T.is(Open, tok::l_paren) ? bodyAfter(T, Open) : Open;
  const Index List = T.is(Body, tok::l_brace) ? capturesOf(T, Body) : None;
  return List != None && List < Open && T.is(List + 1, tok::equal, tok::amp) &&
                 T.is(List + 2, tok::r_square, tok::comma) && !outermostFunction(T, Body).empty()
             ? Body
             : None;
}

} // namespace

void keepCaptures(Unit &U, llvm::ArrayRef<Annotation> Annotations) {
  std::map<Index, std::vector<const Annotation *>> ByLambda;
  for (const Annotation &A : Annotations)
    for (Index Open = U.T.parent(A.Range.Begin); A.Valid && Open != None; Open = U.T.parent(Open))
      if (const Index Body = capturingBody(U.T, Open))
        ByLambda[Body].push_back(&A);
  for (const auto &[Body, Within] : ByLambda)
    Closure(U, Body).keep(Within);
}

} // namespace debug_print::plugin

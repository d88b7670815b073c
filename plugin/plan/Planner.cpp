#include "plan/Planner.h"

#include "plan/Captures.h"
#include "plan/Statements.h"
#include "plan/Variables.h"

namespace debug_print::plugin {
namespace {

// The annotated variables of one declaration or parameter list, by position.
struct Group {
  enum Kinds { Locals, Control, Parameters } Kind;
  Statement Declaration; // or the clause, or the parentheses
  std::map<Index, Subject> Variables;
};

class Planner {
public:
  explicit Planner(Unit &U) : U(U), T(U.T) {}

  void run(llvm::ArrayRef<Annotation> Annotations) {
    keepCaptures(U, Annotations);
    for (const Annotation &A : Annotations)
      if (A.Valid)
        attach(A);
    for (const auto &[Start, G] : Groups)
      instrument(G);
    for (const auto &[Subject, At] : Prototypes)
      if (Definitions.count(Subject) == 0)
        U.Report.report(At, Diag::OnPrototype);
    for (const Annotation &A : Annotations)
      for (const Span Blank : A.Blanks)
        remove(A, Blank);
  }

private:
  void remove(const Annotation &A, Span Blank) {
    const std::optional<Extent> Old = Places(T, A.Start).around(Blank);
    if (Old)
      U.Changes.remove(*Old, A.Start);
    else
      U.Report.report(A.Start, Diag::CannotPlace);
  }

  void attach(const Annotation &A) {
    Index Open = T.parent(A.Range.Begin);
    if (T.is(Open, tok::l_square)) // among structured bindings
      Open = T.parent(Open);
    const Index Keyword = controlKeywordOf(T, Open);
    if (const Index Paren = lambdaAnnotatedBy(A))
      return attachToFunction(A, Paren);
    if (Keyword != None && !T.is(Keyword, tok::kw_catch))
      return attachInControl(A, Open);
    if (T.is(Open, tok::l_paren))
      return attachToParameter(A, Open);
    const Brace Kind = Open == None ? Brace::Namespace : classifyBrace(T, Open);
    if (Kind == Brace::Code)
      return attachInBlock(A, *statementAt(T, A.Range.Begin));
    if (Kind == Brace::List)
      return U.Report.report(A.Start, Diag::Misplaced);

    const Index Begin = startOfDeclaration(T, A.Range.Begin);
    if (const Index Paren = parametersOf(T, Begin))
      return attachToFunction(A, Paren);
    if (parseDeclaration(T, {Begin, endOfStatement(T, Begin) - 1}).empty())
      return U.Report.report(A.Start, Diag::Misplaced);
    U.Report.report(A.Start, Kind == Brace::Class ? Diag::OnField : Diag::OnGlobal);
  }

  // The parameters of the lambda, if the annotation stands just before or after them.
  Index lambdaAnnotatedBy(const Annotation &A) const {
    Index Before = startOfAttributes(T, A.Range.Begin) - 1;
    while (T.is(Before, tok::kw_mutable, tok::kw_constexpr, tok::kw_noexcept))
      --Before;
    Index Paren = T.is(Before, tok::r_square) ? A.Range.End : T.match(Before);
    if (!T.is(Paren, tok::l_paren) || !T.is(startOfAttributes(T, Paren) - 1, tok::r_square))
      return None;
    const Index Body = bodyAfter(T, Paren);
    return Body != None && capturesOf(T, Body) != None ? Paren : None;
  }

  void attachInBlock(const Annotation &A, const Statement &S) {
    const Index First = skipAttributes(T, S.Range.Begin);
    const std::vector<Declarator> Declared =
        T.is(S.Range.last(), tok::semi) ? parseDeclaration(T, {S.Range.Begin, S.Range.last()})
                                        : std::vector<Declarator>();
    if (!Declared.empty())
      return attachToVariables(A, Declared, Group::Locals, S);
    if (!checkCombination(T, A, U.Report))
      return;
    const bool Leads = S.Range.contains(A.Start) && A.Range.End == First;
    // A macro that checks a call's result expands to do ... while, to a block or to an if.
    const bool IsCall = T.loc(First).isMacroID() ||
                        (T.is(S.Range.last() - 1, tok::r_paren) && !T.is(First, tok::kw_do) &&
                         endOfStatement(T, First) == T.find(S.Range, tok::semi) + 1 &&
                         controlKeywordOf(T, First + 1) == None);
    if (Leads && T.is(First, tok::semi))
      instrumentExpressions(U, A, S);
    else if (Leads && IsCall && hasOnlyTitle(A))
      instrumentCall(U, A, S);
    else if (!Leads || !IsCall)
      U.Report.report(A.Start, Diag::Misplaced);
  }

  void attachInControl(const Annotation &A, Index Paren) {
    const Span Clause = clauseAround(T, Paren, A.Start);
    const std::vector<Declarator> Declared = parseDeclaration(T, Clause);
    if (Declared.empty())
      return U.Report.report(A.Start, Diag::Misplaced);
    attachToVariables(A, Declared, Group::Control, {Clause});
  }

  // Ahead of the declarators it applies to all of them; after a name, to that one.
  void attachToVariables(const Annotation &A, llvm::ArrayRef<Declarator> Declared,
                         Group::Kinds Kind, const Statement &Declaration) {
    if (!hasOnlyTitle(A))
      return;
    const bool OnAll = A.Start < Declared.front().Range.Begin;
    bool Attached = false;
    for (const Declarator &D : Declared) {
      if (!OnAll && (!D.Range.contains(A.Start) || D.Initializer.contains(A.Start)))
        continue;
      add(Kind, Declaration, {D, A, false, false, OnAll && Declared.size() > 1});
      Attached = true;
    }
    if (!Attached)
      U.Report.report(A.Start, Diag::Misplaced);
  }

  void attachToParameter(const Annotation &A, Index Paren) {
    if (!hasOnlyTitle(A) || !isDefinition(A, Paren))
      return;
    for (const Declarator &D : parseParameters(T, Paren)) {
      if (A.Start < D.Specifiers.Begin || A.Start >= D.Range.End)
        continue;
      if (D.Name == None)
        return U.Report.report(A.Start, Diag::UnnamedParameter);
      add(Group::Parameters, {{Paren, T.next(Paren)}}, {D, A, true});
    }
  }

  void attachToFunction(const Annotation &A, Index Paren) {
    for (const Attribute Kind : {Attribute::Shape, Attribute::Stride, Attribute::Dtype,
                                 Attribute::Coords, Attribute::Swizzle, Attribute::Layout,
                                 Attribute::Fragment, Attribute::Mask, Attribute::Scales})
      if (A.has(Kind))
        return U.Report.report(A.argumentsOf(Kind).Begin - 2, Diag::NotApplicable,
                               {nameOf(Kind).str(), "a function"});
    if (!hasOnlyTitle(A) || !isDefinition(A, Paren))
      return;
    std::vector<Declarator> Named = parseParameters(T, Paren);
    llvm::erase_if(Named, [](const Declarator &D) { return D.Name == None; });
    if (Named.empty())
      U.Report.report(A.Start, Diag::NoParameters);
    for (const Declarator &D : Named)
      add(Group::Parameters, {{Paren, T.next(Paren)}}, {D, A, true, true, true});
  }

  // A function is rarely declared inside another.
  bool isExpression(Index Paren) const {
    Index Open = T.parent(Paren);
    while (Open != None && !T.is(Open, tok::l_brace))
      Open = T.parent(Open);
    return Open != None && classifyBrace(T, Open) == Brace::Code;
  }

  // A prototype may repeat what its definition says.
  bool isDefinition(const Annotation &A, Index Paren) {
    const std::vector<Declarator> All = parseParameters(T, Paren);
    std::string Subject = functionName(T, Paren).str();
    for (const Declarator &D : All)
      Subject += D.Specifiers.Begin <= A.Start && A.Start < D.Range.End ? "!" : ",";
    for (const auto &[Kind, Arguments] : A.Arguments)
      Subject += " " + nameOf(Kind).str();
    if (bodyAfter(T, Paren) != None)
      Definitions.insert(Subject);
    else if (isExpression(Paren))
      U.Report.report(A.Start, Diag::Misplaced);
    else
      Prototypes.emplace_back(Subject, A.Start);
    return bodyAfter(T, Paren) != None;
  }

  bool hasOnlyTitle(const Annotation &A) {
    const Span Arguments = A.argumentsOf(Attribute::Plain);
    const std::optional<Local> Variable =
        Arguments.size() == 1 ? lookUpLocal(T, Arguments.Begin) : std::nullopt;
    const bool IsNumber = Variable && hasArithmeticType(T, Variable->Decl) &&
                          T.find(Variable->Decl.Specifiers, tok::kw_char) == None;
    if (splitAtCommas(T, Arguments, Context::Expression).size() <= 1 && !IsNumber)
      return true;
    U.Report.report(A.Start, Diag::ExpressionsOnDeclaration);
    return false;
  }

  // The nearer annotation comes later, and has the last word.
  void add(Group::Kinds Kind, const Statement &Declaration, Subject New) {
    U.Annotated.insert(New.Decl.Name);
    New.Implied |= New.Attributes.IsImplied;
    Group &G =
        Groups.try_emplace(Declaration.Range.Begin, Group{Kind, Declaration, {}}).first->second;
    if (const auto Old = G.Variables.find(New.Decl.Name); Old != G.Variables.end()) {
      if (New.Implied)
        std::swap(New, Old->second);
      New.SharesTitle = !New.Attributes.has(Attribute::Plain) && Old->second.SharesTitle;
      New.Attributes.inherit(Old->second.Attributes);
    }
    G.Variables.insert_or_assign(New.Decl.Name, New);
  }

  void instrument(const Group &G) {
    std::vector<Subject> Variables;
    for (const auto &[Name, Variable] : G.Variables)
      if (checkCombination(T, Variable.Attributes, U.Report))
        Variables.push_back(Variable);
    if (Variables.empty())
      return;
    const Span Range = G.Declaration.Range;
    const bool Placed = G.Kind == Group::Locals ? instrumentLocals(U, Variables, G.Declaration)
                        : G.Kind == Group::Control
                            ? instrumentControlVariables(U, Variables, Range)
                            : instrumentParameters(U, Variables, Range.Begin);
    if (!Placed)
      U.Report.report(Variables.front().Attributes.Start, Diag::CannotPlace);
  }

  Unit &U;
  const Tokens &T;
  std::map<Index, Group> Groups;
  std::set<std::string> Definitions; // the function, parameter and attributes of each annotation
  std::vector<std::pair<std::string, Index>> Prototypes;
};

} // namespace

void planEdits(Unit &U, llvm::ArrayRef<Annotation> Annotations) { Planner(U).run(Annotations); }

} // namespace debug_print::plugin

#include "analysis/Effects.h"

#include "analysis/Paths.h"

#include "llvm/ADT/Sequence.h"

#include <set>

namespace debug_print::plugin {
namespace {

bool isMention(const Tokens &T, Index I) {
  return T.is(I, tok::identifier) && !T.is(I - 1, tok::period, tok::arrow, tok::coloncolon) &&
         !T.is(I + 1, tok::coloncolon);
}

bool hasWordWith(const Tokens &T, Span S, std::initializer_list<StringRef> Parts) {
  return llvm::any_of(llvm::seq(S.Begin, std::max(S.Begin, S.End)), [&](Index I) {
    return llvm::any_of(Parts, [&](StringRef Part) { return T.word(I).contains(Part); });
  });
}

bool mayReallocate(StringRef Method) {
  static constexpr StringRef Methods[] = {"resize",       "reserve",  "reset",        "assign",
                                          "insert",       "erase",    "clear",        "push_back",
                                          "emplace_back", "pop_back", "shrink_to_fit"};
  return llvm::is_contained(Methods, Method);
}

// An initializer's expression, without its `=`, colon or brackets.
Span valueOf(const Tokens &T, Span Initializer) {
  return {Initializer.Begin + 1, Initializer.End - (T.opens(Initializer.Begin) ? 1 : 0)};
}

// A name through which the variable can be reached.
struct Handle {
  enum Kinds {
    Itself,
    Alias,  // a pointer or a reference
    Copy,   // assigning to it changes only the copy
    Source, // what the variable points into
  };
  Kinds Kind;
  StringRef Name;
  Span Scope;
  unsigned Indirection;
  bool IsSame = true;       // it stands for the variable's own value, not for one derived from it
  bool IsContainer = false; // a source that may move its elements
  StringRef Field = {};     // the only one of a source's fields that matters
};

class Finder {
public:
  Finder(const Tokens &T, Callees &Functions, const Declarator &Variable, Span Scope)
      : T(T), Functions(Functions), Variable(Variable), Scope(Scope) {}

  std::vector<Effect> run() {
    Pending = {{Handle::Itself, T.word(Variable.Name), Scope, Variable.Indirection}};
    if (!Variable.Initializer.empty())
      followSources(valueOf(T, Variable.Initializer), Scope.Begin);
    while (!Pending.empty())
      scan(Pending.pop_back_val());
    llvm::sort(Found, [](const Effect &A, const Effect &B) { return A.At < B.At; });
    return Found;
  }

private:
  using Verdict = std::optional<Effect::Kinds>;

  void scan(const Handle &H) {
    for (Index I = H.Scope.Begin; I < H.Scope.End; ++I) {
      if (T.is(I, tok::l_square) && skipAttributes(T, I) != I) {
        I = T.match(I);
      } else if (T.word(I) == H.Name && isMention(T, I)) {
        if (const std::optional<Local> Shadow = localDeclaredAt(T, I))
          I = Shadow->ScopeEnd - 1;
        else
          examine(H, I);
      }
    }
  }

  void examine(const Handle &H, Index I) {
    if (!H.Field.empty() && T.is(I + 1, tok::period, tok::arrow) && T.word(I + 2) != H.Field &&
        !T.is(I + 3, tok::l_paren))
      return;
    const Path P = pathFrom(T, I, H.Indirection);
    const bool IsReplaced = !P.IsPart && isAssignment(T, P.Range.End);
    if (IsReplaced && H.Kind == Handle::Itself && startsWithNoAddress() && T.is(I + 1, tok::equal))
      if (const std::optional<Statement> S = statementAt(T, I); S && S->Range.Begin == I)
        followSources({I + 2, S->Range.last()}, S->Range.End);

    Verdict Result = judge(H, P);
    if (Result && H.Kind == Handle::Source)
      Result = judgeSource(H, P, *Result, IsReplaced);
    else if (Result && H.Kind != Handle::Itself)
      Result = judgeAlias(H, *Result, IsReplaced);
    else if (Result == Effect::Return && T.is(Variable.Name - 1, tok::amp))
      return; // a reference to an lvalue is never moved from
    if (Result)
      Found.push_back({*Result, I});
  }

  // Any other pointer is dumped at the address that it had at first.
  bool startsWithNoAddress() const {
    const Span Start = Variable.Initializer;
    return Variable.IsPointer && !T.is(T.parent(Variable.Name), tok::l_paren) &&
           (Start.empty() ||
            (Start.size() <= 3 && T.find(valueOf(T, Start), tok::identifier) == None));
  }

  Verdict judgeAlias(const Handle &H, Effect::Kinds Kind, bool IsReplaced) const {
    const bool IsReference = H.Kind == Handle::Alias && H.Indirection == 0;
    if (Kind == Effect::Return || (IsReplaced && H.Kind == Handle::Copy))
      return std::nullopt;
    if (Kind == Effect::Free || Kind == Effect::FreePart)
      return H.IsSame ? Kind : Effect::Through;
    if (Kind == Effect::Move || Kind == Effect::Forward)
      return H.IsSame && IsReference ? Kind : Effect::Through;
    return H.Kind == Handle::Copy ? Effect::Through : Kind;
  }

  Verdict judgeSource(const Handle &H, const Path &P, Effect::Kinds Kind, bool IsReplaced) const {
    const bool IsOtherName = H.IsSame && Variable.IsReference;
    if (!Effect{Kind, None}.writes() && IsOtherName)
      return Kind;
    if (Kind == Effect::Free)
      return Effect::FreeSource;
    const bool MayFree =
        Kind == Effect::FreePart ||
        (H.IsContainer && (IsReplaced || Kind == Effect::Move || mayReallocate(T.word(P.Method))));
    // Where the variable is used again, its elements have evidently stayed.
    if (MayFree && !isUsedAfter(P.Range.Begin))
      return Effect::FreeSource;
    if (!Effect{Kind, None}.writes() || (IsReplaced && H.Indirection > 0 && !IsOtherName))
      return std::nullopt;
    return Variable.IsReference ? Kind : Effect::Through;
  }

  bool isUsedAfter(Index From) const {
    for (std::optional<Statement> S = statementAt(T, From); S && S->Range.Begin >= Scope.Begin;
         S = enclosingStatement(T, *S))
      if (T.is(S->Range.Begin, tok::kw_for, tok::kw_while, tok::kw_do))
        From = S->Range.Begin;
    return llvm::any_of(llvm::seq(std::min(From, Scope.End), Scope.End), [&](Index I) {
      return T.word(I) == T.word(Variable.Name) && isMention(T, I);
    });
  }

  // Finds what the variable points into, given the expression that it gets its value from.
  void followSources(Span Value, Index From) {
    for (Index I = Value.Begin; I < Value.End; ++I) {
      if (T.is(I, tok::l_square) || (T.is(I, tok::l_brace) && capturesOf(T, I) != None))
        I = T.match(I);
      if (!isMention(T, I) || T.word(I) == T.word(Variable.Name))
        continue;
      const std::optional<Local> Source = lookUpLocal(T, I);
      const unsigned Indirection = Source ? Source->Decl.Indirection : 0;
      const Path P = pathFrom(T, I, Indirection);
      if ((!Source && T.is(I + 1, tok::l_paren, tok::less)) || !isBorrowed(P, Value) ||
          !Followed.insert(I).second)
        continue;
      const bool IsSame = !P.IsPart && !P.IsAddress && !T.is(Value.Begin - 1, tok::colon);
      const bool IsContainer =
          Indirection == 0 && (P.IsPart ? !P.IsBare : !Variable.IsPointer && !Variable.IsReference);
      const bool HasField = T.is(I + 1, tok::period, tok::arrow) && !T.is(I + 3, tok::l_paren);
      Pending.push_back({Handle::Source,
                         T.word(I),
                         {From, Scope.End},
                         Indirection,
                         IsSame,
                         IsContainer,
                         HasField ? T.word(I + 2) : ""});
      if (Source && Scope.contains(Source->Decl.Name) && !Source->Decl.IsPointer &&
          isAutomatic(T, Source->Decl) && !isUsedAfter(Source->ScopeEnd))
        Found.push_back({Effect::Adopt, Source->Decl.Name});
    }
  }

  // Whether the variable refers to the path's elements, rather than holding a copy of them.
  bool isBorrowed(const Path &P, Span Value) const {
    const bool IsDeduced = T.find(Variable.Specifiers, tok::kw_auto) != None;
    if (P.Method != None)
      return false;
    if (fills(T, P, Value) &&
        (Variable.IsPointer || Variable.IsReference || (IsDeduced && P.Indirection > 0)))
      return true;
    // A view is made of a pointer, or of a container that comes first.
    const bool MayHoldElements =
        P.Indirection > 0 ||
        (P.IsBare && T.opens(P.Range.Begin - 1) && T.parent(P.Range.Begin - 1) <= Value.Begin - 1);
    return MayHoldElements &&
           hasWordWith(T, {skipAttributes(T, Variable.Specifiers.Begin), P.Range.Begin},
                       {"span", "Map", "View", "make_tensor", "from_blob"});
  }

  Verdict judge(const Handle &H, const Path &P) {
    const Index Before = P.Range.Begin - 1;
    const Index After = P.Range.End;
    if (P.Method != None) {
      if (isObserver(T.word(P.Method)))
        return std::nullopt;
      followTargets(H, P);
      return Functions.isConstMethod(T.word(P.Method)) ? Effect::Through : Effect::Write;
    }
    if (isAssignment(T, After) || T.is(After, tok::plusplus, tok::minusminus) ||
        T.is(Before, tok::plusplus, tok::minusminus))
      return Effect::Write;
    if (isDelete(Before))
      return P.IsPart ? Effect::FreePart : Effect::Free;
    if (T.is(Before, tok::kw_return, tok::kw_co_return, tok::kw_throw) && T.is(After, tok::semi))
      return P.IsBare && !P.IsPart ? Verdict(Effect::Return) : std::nullopt;
    if (isStreamed(P))
      return Effect::Write;
    if (P.IsBare && T.is(P.Range.Begin, tok::kw_static_cast) &&
        T.is(T.previous(After) - 2, tok::ampamp))
      return Effect::Forward;

    const Index Open = T.parent(P.Range.Begin);
    const std::optional<Declarator> Target = followTargets(H, P);
    if (T.is(Open, tok::l_paren) && controlKeywordOf(T, Open) == None &&
        !(Target && Target->Initializer.Begin == Open && hasArithmeticType(T, *Target)))
      return judgeArgument(H, P, Open);
    if (Target || !P.leadsToElements() || T.is(Open, tok::l_square))
      return std::nullopt;
    // Stored somewhere: by an assignment, or in a braced list.
    const bool Stored = T.is(Before, tok::equal, tok::l_brace, tok::comma) &&
                        T.is(After, tok::semi, tok::comma, tok::r_brace, tok::plus, tok::minus);
    if (Stored && T.is(Before, tok::equal) && isMention(T, Before - 1) &&
        H.Kind != Handle::Source && T.word(Before - 1) != H.Name && Followed.insert(Before).second)
      Pending.push_back({P.IsAddress ? Handle::Alias : Handle::Copy,
                         T.word(Before - 1),
                         {After, H.Scope.End},
                         P.IsAddress ? 1U : 0U,
                         H.IsSame && !P.IsPart && T.is(After, tok::semi)});
    return Stored ? Verdict(P.IsAddress ? Effect::Write : Effect::Through) : std::nullopt;
  }

  bool isDelete(Index Last) const {
    return T.is(Last, tok::kw_delete) ||
           (T.is(Last, tok::r_square) && T.is(Last - 2, tok::kw_delete));
  }

  // `stream >> x` and Eigen's `m << 1, 2`, as opposed to shifts, are statements or conditions.
  bool isStreamed(const Path &P) const {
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

  Verdict judgeArgument(const Handle &H, const Path &P, Index Paren) {
    const std::vector<Span> Arguments = splitAtCommas(T, T.inside(Paren), Context::Expression);
    const auto Own = llvm::find_if(Arguments, [&](Span S) { return S.contains(P.Range.Begin); });
    if (Own == Arguments.end() || !fills(T, P, *Own) ||
        T.is(Paren - 1, tok::kw_sizeof, tok::kw_decltype))
      return std::nullopt;
    const Index Callee = calleeOf(T, Paren);
    const StringRef Name = Callee != None ? T.word(Callee) : "";
    if (P.leadsToElements() && (frees(Name) || isDelete(Paren - 1)))
      return P.IsPart || P.IsAddress ? Effect::FreePart : Effect::Free;
    if (P.IsBare && Arguments.size() == 1 && (Name == "move" || Name == "forward"))
      return Name == "move" ? Effect::Move : Effect::Forward;

    Passing How = Passing::Mutable;
    if (T[Paren - 1].isLiteral()) { // an operand of inline assembly
      const std::string Constraint = T.spelling({Paren - 1, Paren});
      How = Constraint.find_first_of("=+") == std::string::npos ? Passing::Copied : How;
    } else if (Callee != None && !isFunctor(Callee)) {
      How = Functions.passingOf(Name, static_cast<size_t>(Own - Arguments.begin()));
    }
    if (How == Passing::ConstReference)
      How = H.Kind == Handle::Itself && ownsElements() ? Passing::ReadOnly : Passing::Copied;
    if (How == Passing::ReadOnly || (How == Passing::Copied && !P.leadsToElements()))
      return std::nullopt;
    const bool IsLvalue = Own->End == P.Range.End;
    return P.IsAddress || (How == Passing::Mutable && IsLvalue) ? Effect::Write : Effect::Through;
  }

  // A variable that is called has nothing to do with the functions of its name.
  bool isFunctor(Index Callee) const {
    const std::optional<Local> Called =
        isMention(T, Callee) ? lookUpLocal(T, Callee) : std::nullopt;
    return Called && !T.is(Called->Decl.Initializer.Begin + 1, tok::l_square);
  }

  bool ownsElements() const {
    return !Variable.IsPointer &&
           (Variable.Indirection > 0 || hasWordWith(T, Variable.Specifiers, {"vector", "array"}));
  }

  // Follows the variables that the path initializes, and returns one of them.
  std::optional<Declarator> followTargets(const Handle &H, const Path &P) {
    std::optional<Declarator> Last;
    for (const Declarator &D : declarationAround(T, P.Range.Begin)) {
      if (!D.Range.contains(P.Range.Begin) && !D.Initializer.contains(P.Range.Begin))
        continue;
      Last = D;
      const bool IsWhole = D.Initializer.contains(P.Range.Begin) && P.Method == None &&
                           P.Range.Begin == valueOf(T, D.Initializer).Begin;
      const bool IsSame = H.IsSame && IsWhole && !P.IsPart && !D.IsBinding;
      if (IsSame && hasWordWith(T, D.Specifiers, {"unique_ptr", "shared_ptr"}) && !P.IsAddress)
        Found.push_back({Effect::Adopt, D.Name});
      // Another pointer into the source is most likely one to other elements.
      if (H.Kind != Handle::Source && (D.IsReference || P.leadsToElements() || P.Method != None))
        follow(D, IsSame && P.Range.End == valueOf(T, D.Initializer).End);
    }
    return Last;
  }

  void follow(const Declarator &Alias, bool IsSame) {
    const std::optional<Local> Declared = localDeclaredAt(T, Alias.Name);
    const bool Refers = Alias.IsReference || Alias.IsPointer;
    const bool IsConst = hasConstType(T, Alias);
    const bool IsReadOnly =
        hasArithmeticType(T, Alias) ? IsConst || !Refers : IsConst && Alias.IsPointer;
    if (Declared && !IsReadOnly && Followed.insert(Alias.Name).second)
      Pending.push_back({Refers && !IsConst ? Handle::Alias : Handle::Copy,
                         T.word(Alias.Name),
                         {std::max(Alias.Range.End, Alias.Initializer.End), Declared->ScopeEnd},
                         Alias.Indirection,
                         IsSame});
  }

  const Tokens &T;
  Callees &Functions;
  const Declarator &Variable;
  Span Scope;
  llvm::SmallVector<Handle> Pending;
  std::set<Index> Followed;
  std::vector<Effect> Found;
};

} // namespace

std::vector<Effect> findEffects(const Tokens &T, Callees &Functions, const Declarator &Variable,
                                Span Scope) {
  return Finder(T, Functions, Variable, Scope).run();
}

} // namespace debug_print::plugin

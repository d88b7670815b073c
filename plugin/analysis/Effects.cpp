#include "analysis/Effects.h"

#include "analysis/Types.h"
#include "analysis/Uses.h"

#include <set>

namespace debug_print::plugin {
namespace {

bool isMention(const Tokens &T, Index I) {
  return T.is(I, tok::identifier) && !T.is(I - 1, tok::period, tok::arrow, tok::coloncolon) &&
         !T.is(I + 1, tok::coloncolon);
}

bool isFieldOfThis(const Tokens &T, Index I) {
  return T.is(I, tok::identifier) && T.is(I - 1, tok::arrow) && T.is(I - 2, tok::kw_this);
}

bool isNull(const Tokens &T, Index I) {
  return T.is(I + 1, tok::semi, tok::comma, tok::r_paren) &&
         (T.is(I, tok::kw_nullptr, tok::kw___null) || T.spelling({I, I + 1}) == "0");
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
  bool IsNumber = false;
  bool IsGuessed = false; // a source that only took part in the variable's initializer
};

class Finder {
public:
  Finder(const Tokens &T, Callees &Functions, const Declarator &Variable, Span Scope)
      : T(T), Functions(Functions), Variable(Variable), Scope(Scope) {}

  std::vector<Effect> run() {
    Pending = {{Handle::Itself, T.word(Variable.Name), Scope, Variable.Indirection}};
    Pending.back().IsNumber = hasArithmeticType(T, Variable);
    if (!Variable.Initializer.empty())
      followSources(valueOf(T, Variable.Initializer), Scope.Begin);
    else if (Variable.IsBitField && Variable.IsReference) // for (T &x : range)
      followSources({T.find(Variable.Range, tok::colon) + 1, Variable.Range.End}, Scope.Begin,
                    true);
    while (!Pending.empty())
      scan(Pending.pop_back_val());
    llvm::sort(Found, [](const Effect &A, const Effect &B) {
      return std::tie(A.At, A.Kind, A.Certainty) < std::tie(B.At, B.Kind, B.Certainty);
    });
    return Found;
  }

private:
  using Verdict = std::optional<Effect::Kinds>;

  void scan(const Handle &H) {
    Index Resume = None; // past a namesake's scope
    for (const Index I : T.occurrences(H.Name, H.Scope)) {
      if (I < Resume || isInAttribute(T, I) ||
          !(isMention(T, I) || (H.Kind == Handle::Source && isFieldOfThis(T, I))))
        continue;
      if (const std::optional<Local> Shadow = localDeclaredAt(T, I))
        Resume = Shadow->ScopeEnd;
      else if (!followCapture(H, I))
        examine(H, I);
    }
  }

  // [&name = path] and [name = path]
  bool followCapture(const Handle &H, Index I) {
    const Index List = T.parent(I);
    const Path P = pathFrom(T, I, H.Indirection, H.IsNumber);
    const Index Name = P.Range.Begin - 2;
    const Index Body = T.is(List, tok::l_square) ? bodyAfter(T, List) : None;
    if (Body == None || capturesOf(T, Body) != List || !T.is(Name + 1, tok::equal))
      return false;
    const bool IsReference = T.is(Name - 1, tok::amp);
    if ((IsReference || P.leadsToElements()) && H.Kind != Handle::Source &&
        Followed.insert(Name).second && !(IsReference && T.word(Name) == H.Name))
      Pending.push_back({IsReference || P.IsAddress ? Handle::Alias : Handle::Copy, T.word(Name),
                         T.inside(Body), P.Indirection, H.IsSame && !P.IsPart && !P.IsAddress});
    return true;
  }

  void examine(const Handle &H, Index I) {
    if (!H.Field.empty() && T.is(I + 1, tok::period, tok::arrow) && T.word(I + 2) != H.Field &&
        !T.is(I + 3, tok::l_paren))
      return;
    const Path P = pathFrom(T, I, H.Indirection, H.IsNumber);
    const bool IsReplaced = !P.IsPart && isAssignment(T, P.Range.End);
    const bool Assigns = IsReplaced && H.Kind == Handle::Itself && T.is(I + 1, tok::equal);
    if (Assigns && startsWithNoAddress())
      if (const std::optional<Statement> S = statementAt(T, I); S && S->Range.Begin == I)
        followSources({I + 2, S->Range.last()}, S->Range.End);

    std::optional<Effect> Release = releaseBy(T, Functions, P);
    Verdict Write = Release && Release->Certainty == Fate::Freed ? std::nullopt : judge(H, P);
    if (Write && P.IsOffset)
      Write = Effect::Through;
    if (H.Kind == Handle::Source)
      judgeSource(H, P, IsReplaced, Write, Release);
    else if (H.Kind != Handle::Itself)
      judgeAlias(H, IsReplaced, Write, Release);
    else if (Release && Release->Kind == Effect::Return && T.is(Variable.Name - 1, tok::amp))
      Release.reset(); // a reference to an lvalue is never moved from
    if (Write)
      Found.push_back({*Write, I, Fate::Freed, Assigns && !(Variable.IsPointer && isNull(T, I + 2)),
                       H.Kind == Handle::Source});
    // Only the variable's elements, or the memory that it lies in, can be freed.
    if (!Release ||
        (Release->frees() && H.Kind != Handle::Source && isAutomatic(T, Variable) &&
         !Variable.IsPointer && (hasArithmeticType(T, Variable) || Variable.Indirection > 0)))
      return;
    // A field need not be the one that holds the elements.
    if (Release->Kind == Effect::FreePart)
      Release->Certainty = std::min(Release->Certainty, Fate::Likely);
    Release->At = I;
    Found.push_back(*Release);
  }

  // Any other pointer is dumped at the address that it had at first.
  bool startsWithNoAddress() const {
    const Span Start = Variable.Initializer;
    return Variable.IsPointer && !T.is(T.parent(Variable.Name), tok::l_paren) &&
           (Start.empty() ||
            (Start.size() <= 3 && T.find(valueOf(T, Start), tok::identifier) == None));
  }

  static void judgeAlias(const Handle &H, bool IsReplaced, Verdict &Write,
                         std::optional<Effect> &Release) {
    const bool IsReference = H.Kind == Handle::Alias && H.Indirection == 0;
    if (Write && H.Kind == Handle::Copy)
      Write = IsReplaced ? std::nullopt : Verdict(Effect::Through);
    if (!Release ||
        (Release->Kind != Effect::Return && H.IsSame && (Release->frees() || IsReference)))
      return;
    if (Release->Kind != Effect::Return && Release->Certainty == Fate::Freed)
      Write = Effect::Through;
    Release->Certainty = Fate::Unknown;
    if (!Release->frees())
      Release.reset();
  }

  void judgeSource(const Handle &H, const Path &P, bool IsReplaced, Verdict &Write,
                   std::optional<Effect> &Release) const {
    const bool IsOtherName = H.IsSame && Variable.IsReference;
    const bool Moves = Release && !Release->frees();
    const bool Invalidates =
        H.IsContainer && ((IsReplaced && H.Indirection == 0) || invalidatesElements(T, P) ||
                          (Moves && Release->Kind == Effect::Move));
    if (H.IsGuessed || (IsReplaced && H.Indirection > 0 && !IsOtherName))
      Write.reset();
    else if (Write && !Variable.IsReference)
      Write = Effect::Through;
    if (IsOtherName || (!Release && !Invalidates))
      return;
    if (Moves && !Invalidates)
      return Release.reset();
    Effect Loss{Effect::FreeSource, None, Invalidates ? Fate::Freed : Release->Certainty};
    // These often leave the elements where they are, and the allocator tells.
    if (Invalidates && P.Method != None &&
        llvm::is_contained({"emplace", "emplace_back", "insert", "push_back", "reserve"},
                           T.word(P.Method)))
      Loss.Certainty = Fate::Likely;
    Loss.NeedsOwner =
        Invalidates && H.Indirection == 0 && P.Method != None && lookUpLocal(T, P.Range.Begin);
    Loss.NeedsOwner |= Invalidates && IsReplaced && lookUpLocal(T, P.Range.Begin);
    // Where the variable is used again, its elements have evidently stayed, at least on that path.
    if ((Invalidates || Release->Kind == Effect::FreePart) && isUsedAfter(P.Range.Begin))
      Loss.Certainty = Fate::Unknown;
    else if (!Invalidates && Release->Kind == Effect::FreePart)
      Loss.Certainty = std::min(Loss.Certainty, Fate::Likely);
    if (H.IsGuessed && !Invalidates)
      Loss.Certainty = std::min(Loss.Certainty, Variable.IsPointer ? Fate::Named : Fate::Unknown);
    Release = Loss;
  }

  bool isUsedAfter(Index From) const {
    if (const Index Loop = From < Scope.End ? outermostLoop(T, From, Scope) : None)
      From = Loop;
    return llvm::any_of(T.occurrences(T.word(Variable.Name), {From, Scope.End}),
                        [&](Index I) { return isMention(T, I); });
  }

  // Finds what the variable points into, given the expression that it gets its value from.
  void followSources(Span Value, Index From, bool IsIndirect = false) {
    const bool Refers = Variable.IsPointer || Variable.IsReference;
    if (!Refers && (hasArithmeticType(T, Variable) || Variable.Indirection > 0))
      return;
    for (Index I = Value.Begin; I < Value.End; ++I) {
      if (T.is(I, tok::l_square) || (T.is(I, tok::l_brace) && capturesOf(T, I) != None))
        I = T.match(I);
      if (!(isMention(T, I) || isFieldOfThis(T, I)) || T.word(I) == T.word(Variable.Name))
        continue;
      const std::optional<Local> Source = isMention(T, I) ? lookUpLocal(T, I) : std::nullopt;
      const unsigned Indirection = Source ? Source->Decl.Indirection : 0;
      const Path P = pathFrom(T, I, Indirection, Source && hasArithmeticType(T, Source->Decl));
      const bool IsGuessed = IsIndirect || !isBorrowed(P, Value);
      const bool IsNoSource =
          P.Method != None ? isObserver(T.word(P.Method)) : !P.leadsToElements() && !IsIndirect;
      if ((!Source && T.is(I + 1, tok::l_paren, tok::less)) || (IsGuessed && IsNoSource) ||
          !Followed.insert(I).second)
        continue;
      const bool IsSame =
          !IsGuessed && !P.IsPart && !P.IsAddress && !T.is(Value.Begin - 1, tok::colon);
      const bool HasField = T.is(I + 1, tok::period, tok::arrow) && !T.is(I + 3, tok::l_paren);
      const bool IsWhole = P.IsPart ? !P.IsBare : !Refers || T.is(Value.Begin - 1, tok::colon);
      const bool IsContainer = (Indirection == 0 || HasField) && IsWhole && (Refers || !IsGuessed);
      Pending.push_back({Handle::Source,
                         T.word(I),
                         {From, Scope.End},
                         Indirection,
                         IsSame,
                         IsContainer,
                         HasField ? T.word(I + 2) : "",
                         false,
                         IsGuessed});
      if (!Source || IsIndirect)
        continue;
      // An iterator, a pointer or a reference has a source of its own.
      if (!IsGuessed && !Source->Decl.Initializer.empty() &&
          (Source->Decl.IsPointer || Source->Decl.IsReference || T.is(P.Range.Begin, tok::star) ||
           T.is(I + 1, tok::arrow)))
        followSources(valueOf(T, Source->Decl.Initializer), From, true);
      if (!IsGuessed && Scope.contains(Source->Decl.Name) && !Source->Decl.IsPointer &&
          isAutomatic(T, Source->Decl))
        Found.push_back({Effect::Adopt, Source->Decl.Name,
                         isUsedAfter(Source->ScopeEnd) ? Fate::Unknown : Fate::Freed});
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
    if (isAssignment(T, After) || T.is(After, tok::plusplus, tok::minusminus) ||
        T.is(Before, tok::plusplus, tok::minusminus) || callsMutator(H, P))
      return Effect::Write;
    if (P.Method != None) {
      if (isObserver(T.word(P.Method)))
        return std::nullopt;
      followTargets(H, P);
      return Functions.isConstMethod(T.word(P.Method)) ? Effect::Through : Effect::Write;
    }
    if (T.is(Before, tok::kw_return, tok::kw_co_return, tok::kw_throw) && T.is(After, tok::semi))
      return std::nullopt;
    if (isStreamed(T, P))
      return Effect::Write;

    const Index Open = T.parent(P.Range.Begin);
    const std::optional<Declarator> Target = followTargets(H, P);
    if (T.is(Open, tok::l_paren) && controlKeywordOf(T, Open) == None &&
        !(Target && Target->Initializer.Begin == Open && hasArithmeticType(T, *Target)))
      return judgeArgument(H, P);
    // A temporary that keeps a reference.
    if (T.is(Open, tok::l_brace) &&
        !(Target && Target->Initializer.contains(Open) && Target->Initializer.Begin + 1 >= Open) &&
        T.is(Before, tok::l_brace, tok::comma) && calleeOf(T, Open) != None &&
        holdsReference(T, {calleeOf(T, Open), Open}))
      return Effect::Write;
    if (Target || !P.leadsToElements() || T.is(Open, tok::l_square))
      return std::nullopt;
    // Stored somewhere: by an assignment, or in a braced list.
    const bool Stored =
        T.is(Before, tok::equal, tok::l_brace, tok::comma, tok::plus, tok::question, tok::colon) &&
        (P.Indirection > 0 || !T.is(Before, tok::plus, tok::question, tok::colon)) &&
        T.is(After, tok::semi, tok::comma, tok::r_brace, tok::plus, tok::minus, tok::colon);
    if (Stored && T.is(Before, tok::equal) && isMention(T, Before - 1) &&
        H.Kind != Handle::Source && T.word(Before - 1) != H.Name && Followed.insert(Before).second)
      Pending.push_back({P.IsAddress ? Handle::Alias : Handle::Copy,
                         T.word(Before - 1),
                         {After, H.Scope.End},
                         P.IsAddress ? 1U : 0U,
                         H.IsSame && !P.IsPart && T.is(After, tok::semi)});
    return Stored ? Verdict(P.IsAddress ? Effect::Write : Effect::Through) : std::nullopt;
  }

  // Whether a call along the path, though named like an accessor, may change the variable.
  bool callsMutator(const Handle &H, const Path &P) {
    if (H.Kind != Handle::Itself || H.IsNumber)
      return false;
    const Span Type{skipAttributes(T, Variable.Specifiers.Begin), Variable.Specifiers.End};
    for (Index I = P.Range.Begin; I < P.Range.End; I = T.next(I))
      if (T.is(I + 1, tok::l_paren) && T.is(I, tok::identifier) &&
          (T.is(I - 1, tok::period, tok::arrow) ? I != P.Method || isObserver(T.word(I))
                                                : T.word(I) == H.Name) &&
          Functions.mayChangeObject(T.word(I) == H.Name ? I + 1 : I, Type))
        return true;
    return false;
  }

  Verdict judgeArgument(const Handle &H, const Path &P) {
    const std::optional<Argument> Given = argumentOf(T, P);
    if (!Given)
      return std::nullopt;
    const Index Paren = Given->Paren;
    const Index Callee = calleeOf(T, Paren);
    Passing How = Passing::Mutable;
    if (T[Paren - 1].isLiteral()) { // an operand of inline assembly
      const std::string Constraint = T.spelling({Paren - 1, Paren});
      How = Constraint.find_first_of("=+") == std::string::npos ? Passing::Copied : How;
    } else if (Callee != None && !isFunctor(Callee)) {
      How = Functions.passingOf(Callee, Given->Position);
    }
    if (How == Passing::ConstReference)
      How = H.Kind == Handle::Itself && ownsElements() ? Passing::ReadOnly : Passing::Copied;
    if (How == Passing::ReadOnly || (How == Passing::Copied && !P.leadsToElements()))
      return std::nullopt;
    const bool IsLvalue =
        !T.is(P.Range.End, tok::plus, tok::minus) && !T.is(P.Range.Begin - 1, tok::plus);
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
        Found.push_back({Effect::Adopt, D.Name, Fate::Likely});
      // Another pointer into the source is most likely one to other elements.
      Declarator Alias = D;
      const Span Type{skipAttributes(T, D.Specifiers.Begin), D.Specifiers.End};
      Alias.IsReference |= !D.IsPointer && !hasArithmeticType(T, D) &&
                           (mayHideReference(T, Type) || holdsReference(T, Type));
      // A pointer whose type is deduced, or has a name.
      if (!Alias.IsReference && D.Indirection == 0 && IsWhole && P.IsAddress) {
        Alias.IsPointer = true;
        Alias.Indirection = 1;
      }
      if (H.Kind != Handle::Source &&
          (Alias.IsReference || P.leadsToElements() || P.Method != None))
        follow(Alias, IsSame && P.Range.End == valueOf(T, D.Initializer).End,
               D.Indirection > 0 || D.IsReference);
    }
    return Last;
  }

  void follow(const Declarator &Alias, bool IsSame, bool IsSpelt) {
    const std::optional<Local> Declared = localDeclaredAt(T, Alias.Name);
    const bool Refers = Alias.IsReference || Alias.IsPointer;
    const bool IsConst = IsSpelt && hasConstType(T, Alias);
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

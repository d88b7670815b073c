#include "Effects.h"

#include "llvm/ADT/Sequence.h"

#include <set>

namespace debug_print::plugin {
namespace {

bool isAssignment(const Tokens &T, Index I) {
  return T.is(I, tok::equal, tok::plusequal, tok::minusequal, tok::starequal, tok::slashequal,
              tok::percentequal, tok::ampequal, tok::pipeequal, tok::caretequal, tok::lesslessequal,
              tok::greatergreaterequal);
}

bool releases(StringRef Function) {
  const std::string Name = Function.lower();
  return Name == "move" || Name == "munmap" || Name == "realloc" ||
         llvm::any_of(std::initializer_list<StringRef>{"free", "dealloc"},
                      [&](StringRef Verb) { return StringRef(Name).contains(Verb); });
}

// A name through which the variable can be reached.
struct Handle {
  StringRef Name;
  Span Scope;
  unsigned Indirection;
  bool IsCopy; // assigning to it changes only the copy
  bool IsAlias;
};

// The expression around one mention of a handle, as far as it still leads to the variable.
struct Path {
  Span Range;
  unsigned Indirection; // left to go before an element is reached
  bool IsBare = true;   // nothing has been done to it, so its type may be anything
  bool IsAddress = false;

  bool leadsToElements() const { return IsBare || Indirection > 0; }
  void dereference() {
    Indirection -= Indirection > 0 ? 1 : 0;
    IsBare = IsAddress = false;
  }
  void becomePointer() {
    Indirection = 1;
    IsBare = false;
  }
};

class Finder {
public:
  Finder(const Tokens &T, Callees &Functions) : T(T), Functions(Functions) {}

  std::vector<Effect> run(const Handle &Variable) {
    for (Pending = {Variable}; !Pending.empty();)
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
      } else if (T.word(I) == H.Name && !T.is(I - 1, tok::period, tok::arrow, tok::coloncolon) &&
                 !T.is(I + 1, tok::coloncolon)) {
        if (const std::optional<Local> Shadow = localDeclaredAt(T, I))
          I = Shadow->ScopeEnd - 1;
        else
          examine(H, I);
      }
    }
  }

  void examine(const Handle &H, Index I) {
    Path P{{I, I + 1}, H.Indirection};
    Verdict Result = extend(P);
    if (P.Range.empty())
      return;
    Result = Result ? Result : judge(P, H.Scope.End);
    if (!Result || (H.IsAlias && *Result == Effect::Return))
      return;
    if (H.IsCopy && P.IsBare && isAssignment(T, P.Range.End))
      return;
    if (H.IsCopy || (H.IsAlias && *Result == Effect::Release))
      Result = Effect::Through;
    Found.push_back({*Result, I});
  }

  // Grows the path outwards. It is emptied if it turns out only to read.
  Verdict extend(Path &P) {
    for (;;) {
      const Index Before = P.Range.Begin - 1;
      const Index After = P.Range.End;
      if (T.is(After, tok::l_square, tok::l_paren)) {
        P.dereference();
        if (llvm::any_of(llvm::seq(After, T.match(After)),
                         [&](Index I) { return T.word(I) == "_"; }))
          P.becomePointer(); // a slice of a CuTe tensor
        P.Range.End = T.next(After);
      } else if (T.is(After, tok::period, tok::arrow)) {
        if (const Verdict Result = enterMember(P); Result || P.Range.empty())
          return Result;
      } else if (T.is(Before, tok::star, tok::amp) && !endsOperand(T, Before - 1) &&
                 !T.is(After, tok::plusplus, tok::minusminus)) {
        if (T.is(Before, tok::star))
          P.dereference();
        else
          P = {P.Range, P.Indirection + 1, false, true};
        --P.Range.Begin;
      } else if (!leaveCastOrParentheses(P)) {
        return std::nullopt;
      }
    }
  }

  Verdict enterMember(Path &P) {
    static constexpr StringRef ToElement[] = {"at", "front", "back"};
    static constexpr StringRef ToPointer[] = {"data", "begin", "end", "get", "data_ptr"};
    const Index Name = P.Range.End + (T.is(P.Range.End + 1, tok::kw_template) ? 2 : 1);
    const Index Call = std::max(Name + 1, skipAngles(T, Name + 1, Context::Expression));
    P.dereference();
    P.Range.End = T.is(Call, tok::l_paren) ? T.next(Call) : Name + 1;
    if (!T.is(Call, tok::l_paren))
      P.IsBare = true; // a field may be an array or a pointer
    else if (llvm::is_contained(ToPointer, T.word(Name)))
      P.becomePointer();
    else if (llvm::is_contained(ToElement, T.word(Name)))
      return std::nullopt;
    else if (Functions.isConstMethod(T.word(Name)))
      P.Range = {};
    else
      return Effect::Write;
    return std::nullopt;
  }

  bool leaveCastOrParentheses(Path &P) {
    const Index Before = P.Range.Begin - 1;
    const Index Open = T.parent(P.Range.Begin);
    Index TypeEnd = None;
    if (T.is(Before, tok::r_paren) && T.is(Before - 1, tok::star, tok::amp)) {
      TypeEnd = Before - 1;
      P.Range.Begin = T.match(Before);
    } else if (!T.is(Open, tok::l_paren) || !fills(P, T.inside(Open))) {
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
    if (T.is(TypeEnd, tok::star))
      P.becomePointer();
    return true;
  }

  // Whether the span's value is the path's, give or take an offset.
  bool fills(const Path &P, Span S) const {
    const bool StartsIt =
        P.Range.Begin == S.Begin || T.is(P.Range.Begin - 1, tok::question, tok::colon);
    const bool EndsIt = P.Range.End == S.End || T.is(P.Range.End, tok::colon);
    const bool Offset = P.leadsToElements() && T.is(P.Range.End, tok::plus, tok::minus);
    return StartsIt && (EndsIt || Offset) && splitAtCommas(T, S, Context::Expression).size() == 1;
  }

  Verdict judge(const Path &P, Index ScopeEnd) {
    const Index Before = P.Range.Begin - 1;
    const Index After = P.Range.End;
    if (isAssignment(T, After) || T.is(After, tok::plusplus, tok::minusminus) ||
        T.is(Before, tok::plusplus, tok::minusminus))
      return Effect::Write;
    if (T.is(Before, tok::kw_delete) ||
        (T.is(Before, tok::r_square) && T.is(Before - 2, tok::kw_delete)))
      return P.Range.size() == 1 ? Verdict(Effect::Release) : std::nullopt;
    if (T.is(Before, tok::kw_return) && T.is(After, tok::semi))
      return P.Range.size() == 1 ? Verdict(Effect::Return) : std::nullopt;
    if (T.is(Before, tok::greatergreater) && T.is(After, tok::semi, tok::greatergreater))
      return isExtraction(Before) ? Verdict(Effect::Write) : std::nullopt;

    const Index Open = T.parent(P.Range.Begin);
    const std::optional<Declarator> Target = initializedBy(P);
    if (Target && (Target->IsReference || P.leadsToElements()))
      follow(*Target);
    if (T.is(Open, tok::l_paren) && controlKeywordOf(T, Open) == None &&
        !(Target && Target->Initializer.Begin == Open && hasArithmeticType(T, *Target)))
      return judgeArgument(P, Open);
    if (Target || !P.leadsToElements() || T.is(Open, tok::l_square))
      return std::nullopt;
    // Stored somewhere: by an assignment, or in a braced list.
    const bool Stored = T.is(Before, tok::equal, tok::l_brace, tok::comma) &&
                        T.is(After, tok::semi, tok::comma, tok::r_brace, tok::plus, tok::minus);
    if (Stored && T.is(Before, tok::equal) && T.is(Before - 1, tok::identifier) &&
        Followed.insert(Before).second)
      Pending.push_back({T.word(Before - 1), {After, ScopeEnd}, 0, true, true});
    return Stored ? Verdict(P.IsAddress ? Effect::Write : Effect::Through) : std::nullopt;
  }

  // stream >> x, as opposed to a shift, is a statement of its own.
  bool isExtraction(Index Shift) const {
    const std::optional<Statement> S = statementAt(T, Shift);
    for (Index I = S ? S->Range.Begin : Shift; I < Shift; I = T.next(I))
      if (isAssignment(T, I) || T.is(I, tok::kw_return))
        return false;
    return true;
  }

  Verdict judgeArgument(const Path &P, Index Paren) {
    const std::vector<Span> Arguments = splitAtCommas(T, T.inside(Paren), Context::Expression);
    const auto Own = llvm::find_if(Arguments, [&](Span S) { return S.contains(P.Range.Begin); });
    if (Own == Arguments.end() || !fills(P, *Own) ||
        T.is(Paren - 1, tok::kw_sizeof, tok::kw_decltype))
      return std::nullopt;
    Passing How = Passing::Mutable;
    if (T[Paren - 1].isLiteral()) { // an operand of inline assembly
      const std::string Constraint = T.spelling({Paren - 1, Paren});
      How = Constraint.find_first_of("=+") == std::string::npos ? Passing::Copied : How;
    } else if (const Index Callee = calleeOf(T, Paren)) {
      const bool IsWhole = Own->End == P.Range.End && !P.IsAddress && P.leadsToElements();
      if (Own == Arguments.begin() && IsWhole && releases(T.word(Callee)) &&
          (T.word(Callee) != "move" || Arguments.size() == 1))
        return Effect::Release;
      How = Functions.passingOf(T.word(Callee), static_cast<size_t>(Own - Arguments.begin()));
    }
    if (How == Passing::ReadOnly || (How == Passing::Copied && !P.leadsToElements()))
      return std::nullopt;
    const bool IsLvalue = Own->End == P.Range.End;
    return P.IsAddress || (How == Passing::Mutable && IsLvalue) ? Effect::Write : Effect::Through;
  }

  // The variable whose initializer, or whose range in a for loop, holds the path.
  std::optional<Declarator> initializedBy(const Path &P) const {
    const std::optional<Statement> S = statementAt(T, P.Range.Begin);
    if (!S)
      return std::nullopt;
    Span Declaration{S->Range.Begin, S->Range.last()};
    if (T.is(Declaration.Begin, tok::kw_for)) {
      Declaration = T.inside(Declaration.Begin + 1);
      if (const Index Semi = T.find(Declaration, tok::semi))
        Declaration.End = Semi;
    }
    for (const Declarator &D : parseDeclaration(T, Declaration))
      if (D.Range.contains(P.Range.Begin) || D.Initializer.contains(P.Range.Begin))
        return D;
    return std::nullopt;
  }

  void follow(const Declarator &Alias) {
    const std::optional<Local> Declared = localDeclaredAt(T, Alias.Name);
    const bool IsNumber = !Alias.IsReference && !Alias.IsPointer && hasArithmeticType(T, Alias);
    if (Declared && !IsNumber && !hasConstType(T, Alias) && Followed.insert(Alias.Name).second)
      Pending.push_back({T.word(Alias.Name),
                         {Alias.Range.End, Declared->ScopeEnd},
                         Alias.Indirection,
                         !Alias.IsReference && !Alias.IsPointer,
                         true});
  }

  const Tokens &T;
  Callees &Functions;
  llvm::SmallVector<Handle> Pending;
  std::set<Index> Followed;
  std::vector<Effect> Found;
};

} // namespace

std::vector<Effect> findEffects(const Tokens &T, Callees &Functions, const Declarator &Variable,
                                Span Scope) {
  return Finder(T, Functions)
      .run({T.word(Variable.Name), Scope, Variable.Indirection, false, false});
}

std::vector<Barrier> findBarriers(const Tokens &T, Span Scope) {
  std::vector<Barrier> Found;
  for (Index I = Scope.Begin; I < Scope.End; ++I) {
    StringRef Name = T.word(I);
    if (!T.is(I + 1, tok::l_paren) || !Name.contains("sync"))
      continue;
    const Span Call{startOfPostfix(T, I), T.next(I + 1)};
    const Span Arguments = T.inside(I + 1);
    if (Name.consume_front("__syncthreads")) {
      Found.push_back({Call, !Name.empty(), {}});
      continue;
    }
    const std::optional<Statement> S = Name == "sync" ? statementAt(T, I) : std::nullopt;
    if (!S || skipAttributes(T, S->Range.Begin) != Call.Begin || S->Range.last() != Call.End)
      continue;
    if (Arguments.empty() && T.is(I - 1, tok::period))
      Found.push_back({Call, false, {Call.Begin, I - 1}});
    else if (Arguments.empty() && T.word(I - 2) == "thread_block")
      Found.push_back({Call, false, {}});
    else if (splitAtCommas(T, Arguments, Context::Expression).size() == 1 &&
             !T.is(I - 1, tok::period, tok::arrow))
      Found.push_back({Call, false, Arguments});
  }
  return Found;
}

} // namespace debug_print::plugin

#include "analysis/Partners.h"

#include "analysis/Uses.h"

#include <set>

namespace debug_print::plugin {
namespace {

constexpr int MaxDepth = 3;
constexpr size_t MaxFunctionsInProof = 64;

// (*f)(x) or table[i](x)
bool callsThroughPointer(const Tokens &T, Index Paren) {
  return T.is(Paren, tok::l_paren) &&
         ((T.is(Paren - 1, tok::r_paren) && T.is(T.match(Paren - 1) + 1, tok::star) &&
           controlKeywordOf(T, T.match(Paren - 1)) == None) ||
          (T.is(Paren - 1, tok::r_square) && endsOperand(T, T.match(Paren - 1) - 1)));
}

bool isOpaque(const Tokens &T, Instructions &Code, Index Paren) {
  return callsThroughPointer(T, Paren) || (isCall(T, Paren) && Code.hasNoBodyInSight(Paren));
}

// Looks for a block barrier behind one call.
class BarrierSearch {
public:
  // A `Thorough` search finds none only if it has read all that the call may reach. Any other leaves out
  // the names that have several meanings, since those lead to all of a library.
  BarrierSearch(const Tokens &T, Instructions &Code, bool Thorough)
      : T(T), Code(Code), Thorough(Thorough) {}

  bool findsOne(Index Paren, bool IsFirst = true) {
    if (Thorough && isOpaque(T, Code, Paren))
      return true;
    if (!isCall(T, Paren))
      return false;
    const StringRef Name = T.word(calleeOf(T, Paren));
    if (Name.starts_with("__syncthreads") || Name == "__barrier_sync")
      return true;
    const std::vector<Index> All = Code.definitionsFor(Paren);
    return (Thorough || IsFirst || All.size() == 1 || soundsLikeWait(Name)) &&
           llvm::any_of(All, [&](Index Parameters) { return findsOneIn(Parameters); });
  }

private:
  bool findsOneIn(Index Parameters) {
    if (!Seen.insert(Parameters).second)
      return false;
    if (Thorough && Seen.size() > MaxFunctionsInProof)
      return true;
    const Span Body = T.inside(bodyAfter(T, Parameters));
    for (Index I = Body.Begin; I < Body.End; ++I)
      if (T.is(I, tok::kw_asm) ? isBlockBarrier(I) : findsOne(I, false))
        return true;
    return false;
  }

  bool isBlockBarrier(Index Assembly) {
    return llvm::any_of(Code.in({Assembly, Assembly + 1}),
                        [](const Issued &I) { return I.Kind == Issued::BlockBarrier; });
  }

  const Tokens &T;
  Instructions &Code;
  bool Thorough;
  std::set<Index> Seen;
};

bool dependsOnThread(const Tokens &T, Span Value, int Depth = 0) {
  if (hasWordWith(T, Value, {"threadIdx", "thread_idx", "warp", "Warp", "roducer", "onsumer"}))
    return true;
  for (Index I = Value.Begin; I < Value.End && Depth < MaxDepth; ++I)
    if (const std::optional<Local> L = lookUpLocal(T, I);
        L && dependsOnThread(T, L->Decl.Initializer, Depth + 1))
      return true;
  return false;
}

// The branch around a token. Nothing proves that all threads take the same one.
struct Branch {
  Index Start = None;
  bool MayStayApart = false; // so that its threads may meet others that are past it
  bool Leaves = false;       // by return or goto
  std::vector<std::pair<Index, Index>>
      Arms; // each if or switch around it, and where its own arm starts

  bool isAlternativeTo(const Branch &Other) const {
    return llvm::any_of(Arms, [&](const auto &Own) {
      return llvm::any_of(Other.Arms, [&](const auto &Arm) {
        return Arm.first == Own.first && Arm.second != Own.second;
      });
    });
  }

  bool liesWithin(const Branch &Other) const {
    return llvm::is_contained(llvm::make_second_range(Arms), Other.Start);
  }
};

Branch branchAt(const Tokens &T, Index I) {
  Branch Found;
  for (std::optional<Statement> S = statementAt(T, I); S; S = enclosingStatement(T, *S)) {
    const Index Head = skipAttributes(T, skipLabels(T, S->Range.Begin));
    if (!T.is(Head, tok::kw_if, tok::kw_switch) || !T.is(Head + 1, tok::l_paren) ||
        I < T.next(Head + 1))
      continue;
    Index Start = T.next(Head + 1);
    if (const Index Else = endOfStatement(T, Start); T.is(Head, tok::kw_if) && Else < I)
      Start = Else;
    for (Index J = Start; T.is(Head, tok::kw_switch) && J < I; ++J)
      Start = T.is(J, tok::kw_case, tok::kw_default) ? J : Start;
    Found.Start = Found.Start != None ? Found.Start : Start;
    Found.Arms.emplace_back(Head, Start);
    Found.Leaves = Found.Leaves || mentions(T, S->Range, "return") || mentions(T, S->Range, "goto");
    Found.MayStayApart =
        Found.MayStayApart || Found.Leaves || dependsOnThread(T, T.inside(Head + 1));
  }
  return Found;
}

bool hasPartner(const Tokens &T, Instructions &Code, Index Own, llvm::ArrayRef<Barrier> Found,
                std::set<Index> &Climbed, Index Callee = None);

// The same question for each call of the function.
bool callerHasPartner(const Tokens &T, Instructions &Code, Span Function,
                      std::set<Index> &Climbed) {
  const Index Body = T.match(Function.last());
  Index Parameters = Function.Begin;
  while (Parameters < Body && !(isCall(T, Parameters) && bodyAfter(T, Parameters) == Body))
    Parameters = T.next(Parameters);
  if (Parameters >= Body || !hasCudaAttribute(T, {Function.Begin, Body}, "device") ||
      !Climbed.insert(Parameters).second)
    return false;
  if (Climbed.size() > MaxFunctionsInProof)
    return true;
  const StringRef Name = T.word(calleeOf(T, Parameters));
  return llvm::any_of(T.occurrences(Name), [&](Index Use) {
    const Index Paren = std::max(skipAngles(T, Use + 1, Context::Expression), Use + 1);
    // A library that comes first is unlikely to mean this function.
    const bool MayCall = Use >= Function.End || (Use < Function.Begin && !T.isInSystemHeader(Use));
    return MayCall && isCall(T, Paren) && !outermostFunction(T, Use).empty() &&
           llvm::is_contained(Code.definitionsFor(Paren), Parameters) &&
           hasPartner(T, Code, Use, {}, Climbed, Parameters);
  });
}

// `Callee` is the parameter list of the function that has the barrier, if `Own` is a call of it.
bool hasPartner(const Tokens &T, Instructions &Code, Index Own, llvm::ArrayRef<Barrier> Found,
                std::set<Index> &Climbed, Index Callee) {
  const Span Function = outermostFunction(T, Own);
  const Span Body = T.inside(T.match(Function.last()));
  const Branch Role = branchAt(T, Own);
  // A barrier that all threads pass ahead of their branches is met by nothing in them.
  const auto IsPartner = [&](Index I, const Branch &Other) {
    return Other.Start != Role.Start && (Other.Start != None || (I > Own && Role.MayStayApart)) &&
           (Role.Start != None || (I < Own && Other.MayStayApart)) &&
           llvm::none_of(Found, [&](const Barrier &F) { return F.Call.contains(I); });
  };
  for (const Issued &I : Code.in(Body))
    if (I.Kind == Issued::BlockBarrier && I.At != Own && IsPartner(I.At, branchAt(T, I.At)))
      return true;
  BarrierSearch Quick(T, Code, false);
  BarrierSearch Thorough(T, Code, true);
  // Where threads can make the call instead of coming to the barrier, it must be shown to have none.
  const auto MayHoldBarrier = [&](Index Call, const Branch &Other) {
    const bool IsAhead = Call < Own && (Other.Start == None || Role.liesWithin(Other));
    if (IsAhead || Other.liesWithin(Role))
      return Quick.findsOne(Call);
    if (Role.MayStayApart || Role.isAlternativeTo(Other) || (Other.Leaves && Call < Own))
      return Thorough.findsOne(Call);
    return (Role.Start != None && Other.Start != None && isOpaque(T, Code, Call)) ||
           Quick.findsOne(Call);
  };
  const auto MeansCallee = [&](Index Call) {
    return Callee != None && T.word(calleeOf(T, Call)) == T.word(calleeOf(T, Callee)) &&
           llvm::is_contained(Code.definitionsFor(Call), Callee);
  };
  for (Index I = Body.Begin; I < Body.End; ++I)
    if (isCall(T, I) ? !MeansCallee(I) : callsThroughPointer(T, I))
      if (const Branch Other = branchAt(T, I); IsPartner(I, Other) && MayHoldBarrier(I, Other))
        return true;
  return callerHasPartner(T, Code, Function, Climbed);
}

} // namespace

bool mayBeMetElsewhere(const Tokens &T, Instructions &Code, const Barrier &B,
                       llvm::ArrayRef<Barrier> Found) {
  std::set<Index> Climbed;
  return hasPartner(T, Code, B.Call.Begin, Found, Climbed);
}

} // namespace debug_print::plugin

#include "analysis/Barriers.h"

#include "analysis/Uses.h"

#include "clang/Lex/Preprocessor.h"

namespace debug_print::plugin {
namespace {

constexpr int MaxDepth = 3;

bool isCall(const Tokens &T, Index Paren) {
  return T.is(Paren, tok::l_paren) && T.is(calleeOf(T, Paren), tok::identifier) &&
         !isInAttribute(T, Paren);
}

bool endsWithBarrier(const Tokens &T, Instructions &Code, Index Paren, Span Scope, int Depth = 0) {
  if (T.word(Paren - 1) == "__syncthreads" ||
      (T.word(Paren - 1) == "__barrier_sync" && T.spelling(T.inside(Paren)) == "0"))
    return true;
  const std::vector<Index> All =
      Depth < MaxDepth ? Code.definitionsFor(Paren) : std::vector<Index>();
  const auto Ends = [&](Index Parameters) {
    const Span Body = T.inside(bodyAfter(T, Parameters));
    // The host's pass does not see what stands under #if __CUDA_ARCH__, and adds no barrier.
    if (Body.empty())
      return !T.preprocessor().getLangOpts().CUDAIsDevice && soundsLikeWait(T.word(Parameters - 1));
    const Index Last = T.previous(Body.last());
    if (Scope.contains(Parameters) || !T.is(Body.last(), tok::semi) || !isCall(T, Last) ||
        mentions(T, Body, "return"))
      return false;
    const std::optional<Statement> S = statementAt(T, Last);
    return S && S->InBlock && S->Range.Begin == startOfPostfix(T, T.match(Last)) &&
           endsWithBarrier(T, Code, Last, Scope, Depth + 1);
  };
  return !All.empty() && llvm::all_of(All, Ends) && !Code.mayMeanAnother(Paren);
}

bool holdsBarrier(const Tokens &T, Instructions &Code, Index Paren, int Depth = 0) {
  if (T.word(Paren - 1).starts_with("__syncthreads"))
    return true;
  if (Depth == MaxDepth)
    return false;
  for (const Index Parameters : Code.definitionsFor(Paren)) {
    const Span Body = T.inside(bodyAfter(T, Parameters));
    for (Index I = Body.Begin; I < Body.End; ++I)
      if (isCall(T, I) && (Depth == 0 || soundsLikeWait(T.word(I - 1))) &&
          holdsBarrier(T, Code, I, Depth + 1))
        return true;
  }
  return false;
}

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
    Found.MayStayApart = Found.MayStayApart || dependsOnThread(T, T.inside(Head + 1)) ||
                         mentions(T, S->Range, "return") || mentions(T, S->Range, "goto");
  }
  return Found;
}

bool hasPartner(const Tokens &T, Instructions &Code, Index Own, llvm::ArrayRef<Barrier> Found,
                StringRef Callee = {}, int Depth = 0);

// The same question for each call of the function.
bool callerHasPartner(const Tokens &T, Instructions &Code, Span Function, int Depth) {
  const Index Body = T.match(Function.last());
  Index Parameters = Function.Begin;
  while (Parameters < Body && !(isCall(T, Parameters) && bodyAfter(T, Parameters) == Body))
    Parameters = T.next(Parameters);
  if (Parameters >= Body || Depth == MaxDepth ||
      !hasCudaAttribute(T, {Function.Begin, Body}, "device"))
    return false;
  const StringRef Name = T.word(calleeOf(T, Parameters));
  return llvm::any_of(T.occurrences(Name, {Function.End, T.end()}), [&](Index Use) {
    const Index Paren = std::max(skipAngles(T, Use + 1, Context::Expression), Use + 1);
    return isCall(T, Paren) && !outermostFunction(T, Use).empty() &&
           llvm::is_contained(Code.definitionsFor(Paren), Parameters) &&
           hasPartner(T, Code, Use, {}, Name, Depth + 1);
  });
}

// `Callee` is the function that has the barrier, if `Own` is a call of it.
bool hasPartner(const Tokens &T, Instructions &Code, Index Own, llvm::ArrayRef<Barrier> Found,
                StringRef Callee, int Depth) {
  const Span Function = outermostFunction(T, Own);
  const Span Body = T.inside(T.match(Function.last()));
  const Branch Role = branchAt(T, Own);
  // A barrier that all threads pass ahead of their branches is met by nothing in them.
  const auto IsPartner = [&](Index I) {
    const Branch Other = branchAt(T, I);
    return Other.Start != Role.Start && (Other.Start != None || (I > Own && Role.MayStayApart)) &&
           (Role.Start != None || (I < Own && Other.MayStayApart)) &&
           llvm::none_of(Found, [&](const Barrier &F) { return F.Call.contains(I); });
  };
  for (const Issued &I : Code.in(Body))
    if (I.Kind == Issued::BlockBarrier && I.At != Own && IsPartner(I.At))
      return true;
  for (Index I = Body.Begin; I < Body.End; ++I)
    if (isCall(T, I) && T.word(calleeOf(T, I)) != Callee && IsPartner(I) &&
        holdsBarrier(T, Code, I))
      return true;
  return callerHasPartner(T, Code, Function, Depth);
}

std::vector<Barrier> findLibraryBarriers(const Tokens &T, Span Scope) {
  std::vector<Barrier> Found;
  std::vector<Index> Names;
  for (const StringRef Name : {"__syncthreads", "__syncthreads_count", "__syncthreads_and",
                               "__syncthreads_or", "sync", "cluster_sync"})
    llvm::append_range(Names, T.occurrences(Name, Scope));
  llvm::sort(Names);
  for (const Index I : Names) {
    StringRef Name = T.word(I);
    if (!T.is(I + 1, tok::l_paren))
      continue;
    const Span Call{startOfPostfix(T, I), T.next(I + 1)};
    const Span Arguments = T.inside(I + 1);
    if (Name.consume_front("__syncthreads")) {
      Found.push_back({Call, !Name.empty(), {}});
      continue;
    }
    const std::optional<Statement> S = statementAt(T, I);
    if (!S || skipAttributes(T, S->Range.Begin) != Call.Begin || S->Range.last() != Call.End)
      continue;
    if (Name == "cluster_sync" || T.word(I - 2) == "cluster_group") {
      if (Arguments.empty() && T.is(I - 1, tok::coloncolon) &&
          (Name == "sync" || T.word(I - 2) == "cute"))
        Found.push_back({Call, false, {}, true});
    } else if (Arguments.empty() && T.is(I - 1, tok::period))
      Found.push_back({Call, false, {Call.Begin, I - 1}});
    else if (Arguments.empty() && T.word(I - 2) == "thread_block")
      Found.push_back({Call, false, {}});
    else if (splitAtCommas(T, Arguments, Context::Expression).size() == 1 &&
             !T.is(I - 1, tok::period, tok::arrow))
      Found.push_back({Call, false, Arguments});
  }
  return Found;
}

} // namespace

std::vector<Barrier> findBarriers(const Tokens &T, Instructions &Code, Span Scope) {
  std::map<Index, Barrier> ByEnd;
  for (const Barrier &B : findLibraryBarriers(T, Scope))
    ByEnd.emplace(B.Call.End, B);
  for (Index I = Scope.Begin; I < Scope.End; ++I) {
    if (!isCall(T, I) || !T.is(T.next(I), tok::semi))
      continue;
    const Span Call{startOfPostfix(T, T.match(I)), T.next(I)};
    const std::optional<Statement> S = statementAt(T, I);
    if (S && skipAttributes(T, S->Range.Begin) == Call.Begin && endsWithBarrier(T, Code, I, Scope))
      ByEnd.try_emplace(Call.End, Barrier{Call, false, {}});
  }
  std::vector<Barrier> All;
  llvm::append_range(All, llvm::make_second_range(ByEnd));
  return All;
}

bool mayBeMetElsewhere(const Tokens &T, Instructions &Code, const Barrier &B,
                       llvm::ArrayRef<Barrier> Found) {
  return hasPartner(T, Code, B.Call.Begin, Found);
}

} // namespace debug_print::plugin

#include "analysis/Barriers.h"

#include "analysis/Uses.h"

#include "clang/Lex/Preprocessor.h"

namespace debug_print::plugin {
namespace {

constexpr int MaxDepth = 3;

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

} // namespace debug_print::plugin

#include "analysis/Waits.h"

#include "analysis/Uses.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/Sequence.h"

namespace debug_print::plugin {
namespace {

// group.sync() shares its name with the named barriers of libraries.
bool syncsCooperativeGroup(const Tokens &T, Index Callee) {
  if (T.word(Callee) != "sync")
    return false;
  const Index Group = T.is(Callee - 1, tok::period) ? startOfPostfix(T, Callee) : Callee + 2;
  const std::optional<Local> L = lookUpLocal(T, Group);
  return hasWordWith(T, L ? Span{L->Decl.Specifiers.Begin, L->Decl.Range.End} : Span{Group, Callee},
                     {"thread_block", "tiled_partition", "cluster_group", "this_cluster",
                      "grid_group", "this_grid", "coalesced_"});
}

// Overloads may disagree. The one that says most about an mbarrier is believed.
auto rankOf(const Issued &I) { return std::tuple(I.Barrier.empty(), I.Kind, I.Parity.empty()); }

} // namespace

std::vector<Wait> findWaits(const Tokens &T, Instructions &Code, Span Scope) {
  std::map<Index, Wait> ByEnd;
  for (Issued I : Code.in(Scope)) {
    const std::optional<Statement> Whole =
        I.Kind == Issued::Poll ? spinAround(T, I) : statementAt(T, I.At);
    I.Kind = I.Kind == Issued::Poll ? Issued::Wait : I.Kind;
    if (!I.blocks() || !Whole || Whole->Range.Begin < Scope.Begin || syncsCooperativeGroup(T, I.At))
      continue;
    Wait &Best = ByEnd.try_emplace(Whole->Range.End, Wait{I, *Whole}).first->second;
    if (Best.At != I.At)
      Best.Barrier = Best.Parity = {};
    else if (rankOf(I) < rankOf(Best))
      Best = {I, *Whole};
  }
  std::vector<Wait> All;
  llvm::append_range(All, llvm::make_second_range(ByEnd));
  return All;
}

bool mayWaitUnseen(const Tokens &T, Span Scope) {
  const clang::LangOptions &Language = T.preprocessor().getLangOpts();
  return Language.CUDA && !Language.CUDAIsDevice &&
         llvm::any_of(llvm::seq(Scope.Begin, Scope.End), [&](Index I) {
           return T.is(I + 1, tok::l_paren, tok::less) && soundsLikeWait(T.word(I)) &&
                  !T.word(I).starts_with("__sync") && !isInAttribute(T, I);
         });
}

} // namespace debug_print::plugin

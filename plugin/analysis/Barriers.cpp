#include "analysis/Barriers.h"

namespace debug_print::plugin {

std::vector<Barrier> findBarriers(const Tokens &T, Span Scope) {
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

} // namespace debug_print::plugin

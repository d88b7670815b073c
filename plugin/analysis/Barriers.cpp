#include "analysis/Barriers.h"

namespace debug_print::plugin {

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

#include "plan/Syncs.h"

#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace debug_print::plugin {
namespace {

void followBarrier(Watched &V, const Barrier &B) {
  const Tokens &T = V.T;
  const StringRef Member = B.SpansCluster ? "sync_cluster" : "sync";
  const auto Open = [&](const Place &At) {
    return B.HasResult ? formatv("{0}.sync({1}, ", V.Text.watch(At), V.W.step(At)).str() : "(";
  };
  const auto Close = [&](const Place &At) -> std::string {
    if (B.HasResult)
      return ")";
    if (B.Group.empty())
      return formatv(", {0}.{1}({2}))", V.Text.watch(At), Member, V.W.step(At));
    return formatv(", {0}.template sync_group<decltype({1})>({2}))", V.Text.watch(At),
                   V.W.places().text(B.Group, At), V.W.step(At));
  };
  if (V.InReach.includes(B.Call.Begin) && V.W.wrap(B.Call, V.Name, "sync", Open, Close))
    return;
  // do { ...; __syncthreads(); } while (0) ends with its barrier.
  const Index Tail = B.Call.End;
  if (B.Group.empty() && T.is(Tail, tok::semi) && T.is(Tail + 2, tok::kw_while) &&
      T.spelling(T.inside(Tail + 3)).find_first_not_of("0false") == std::string::npos &&
      V.InReach.includes(Tail) && statementAt(T, B.Call.Begin)->InBlock &&
      V.W.addAfter(*statementAt(T, Tail + 2), V.Name, "sync", [&](const Place &At) {
        return formatv("{0}.{1}({2});", V.Text.watch(At), Member, V.W.step(At));
      }))
    return;
  V.reportHidden(B.Call.Begin, "barrier");
}

} // namespace

void followBarriers(Watched &V) {
  for (const Barrier &B : V.Barriers)
    followBarrier(V, B);
}

} // namespace debug_print::plugin

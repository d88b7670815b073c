#include "plan/Syncs.h"

#include "analysis/Partners.h"

#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace debug_print::plugin {
namespace {

std::string waitCall(Watched &V, const Place &At, StringRef Moment, Index Line, const Arrival &A) {
  if (!A.Stage.empty() && !At.inMacroBody())
    return formatv("{0}.wait_for_stage({1}, {2}, {3}, {4})", V.Text.watch(At), V.W.line(Line, At),
                   V.W.step(At), A.IsComplete, V.W.places().text(A.Stage, At));
  return formatv("{0}.wait({1}, {2}, {3}, {4})", V.Text.watch(At), injected("moment::" + Moment),
                 V.W.line(Line, At), V.W.step(At), A.IsComplete && A.Stage.empty());
}

// No barrier is added here, so nothing can deadlock.
void followWait(Watched &V, Index Start, StringRef Moment, const Arrival &Known) {
  for (const Index I : V.InReach.occasionsOf(Start)) {
    const bool Placed = V.InReach.tryAround(I, [&](const Statement &S) {
      // A statement around the wait's own may go on to release the stage.
      const bool IsOwn = I == Start && (S.Range.Begin == Start || !V.T.loc(Start).isFileID());
      const Arrival A =
          IsOwn && (S.Range.Begin == Start || Known.Stage.empty()) ? Known : Arrival();
      return !yieldsValue(V.T, S) && !leavesFunction(V.T, S) &&
             V.W.addAfter(S, V.Name, "wait", [&](const Place &At) {
               return waitCall(V, At, Moment, S.Range.Begin, A) + ";";
             });
    });
    if (!Placed)
      V.reportHidden(I, "wait");
  }
}

// Nothing is in the variable ahead of its first mention, unless a loop comes back there.
bool isAheadOfUse(const Watched &V, Index At) {
  const Tokens &T = V.T;
  const Index Loop = outermostLoop(T, At, V.Scope);
  const Index End = Loop != None ? statementAt(T, Loop)->Range.End : statementAt(T, At)->Range.End;
  return T.find(V.Variable.Decl.Specifiers, tok::kw_extern) == None &&
         mentions(T, V.Scope, T.word(V.Name)) && !mentions(T, {V.Scope.Begin, End}, T.word(V.Name));
}

template <class Test> void keepIfAny(Watched &V, Test Holds) {
  if (llvm::any_of(V.Waits, Holds))
    llvm::erase_if(V.Waits, std::not_fn(Holds));
}

void followBarrier(Watched &V, const Barrier &B) {
  const Tokens &T = V.T;
  if (!B.SpansCluster && mayBeMetElsewhere(T, V.U.Code, B, V.Barriers))
    return followWait(V, B.Call.Begin, "sync", {});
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

bool chooseSyncs(Watched &V) {
  const Tokens &T = V.T;
  const Annotation &A = V.Variable.Attributes;
  const bool IsDefault = !A.has(Attribute::At);
  const bool IsShared = hasCudaAttribute(T, V.Variable.Decl.Specifiers, "shared");
  if (IsDefault ? !IsShared && !mayBeInSharedMemory(T, V.Variable.Decl) : !A.At.Sync && !A.At.Wait)
    return false;
  if (V.When.Sync)
    V.Barriers = findBarriers(T, V.U.Code, V.Scope);
  std::vector<Wait> Waits = findWaits(T, V.U.Code, V.Scope);
  llvm::erase_if(Waits, [&](const Wait &W) {
    return llvm::any_of(V.Barriers, [&](const Barrier &B) {
      return B.Group.empty() && W.Whole.Range.Begin == B.Call.Begin;
    });
  });
  const Fills Copies(T, V.U.Code, V.Variable.Decl, V.Scope);
  const bool IsFilled = Copies.exist(Waits);
  if (IsFilled)
    V.Text.setFilled();
  const auto IsOnVariable = [&](const Wait &W) {
    const Address Barrier = addressOf(T, W.Barrier, V.Name);
    return W.Kind == Issued::Wait && startsFrom(T, Barrier, V.Name) &&
           Barrier.Key == T.word(V.Name);
  };
  const bool IsBarrier = (V.Variable.Decl.IsPointer || !isAutomatic(T, V.Variable.Decl)) &&
                         llvm::any_of(Waits, IsOnVariable);
  for (const Wait &W : Waits)
    if (IsDefault ? IsFilled || IsBarrier || IsShared : A.At.Wait || W.Kind == Issued::BlockBarrier)
      V.Waits.emplace_back(W, Copies.after(W));

  if (V.Waits.empty()) {
    if (A.At.Wait && !mayWaitUnseen(T, V.Scope))
      V.U.Report.report(A.Start, Diag::NoWait, {T.word(V.Name).str()});
    if (A.At.Sync && V.Barriers.empty() && !mayWaitUnseen(T, V.Scope))
      V.U.Report.report(A.Start, Diag::NoBarrier, {T.word(V.Name).str()});
    return false;
  }
  if (!IsDefault)
    return false;
  keepIfAny(V, [&](const auto &W) { return IsOnVariable(W.first) || W.second.IsAwaited; });
  if (IsFilled) {
    keepIfAny(V, [](const auto &W) { return W.first.Kind < Issued::NamedBarrier; });
    V.Barriers.clear();
  } else if (!IsBarrier) {
    llvm::erase_if(V.Barriers, [&](const Barrier &B) { return isAheadOfUse(V, B.Call.Begin); });
    llvm::erase_if(V.Waits, [&](const auto &W) { return isAheadOfUse(V, W.first.At); });
    V.When.Wait = !V.Waits.empty();
    return false;
  }
  V.When = {false, false, false, !V.Barriers.empty(), true};
  V.Exit = ExitRule::NoGuard;
  return true;
}

void followBarriers(Watched &V) {
  for (const Barrier &B : V.Barriers)
    followBarrier(V, B);
  for (const auto &[W, Known] : V.Waits)
    followWait(V, W.Whole.Range.Begin, V.When.Wait ? "wait" : "sync", Known);
}

} // namespace debug_print::plugin

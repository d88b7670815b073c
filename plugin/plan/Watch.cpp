#include "plan/Watch.h"

#include "plan/Exits.h"
#include "plan/Releases.h"
#include "plan/Syncs.h"
#include "plan/Writes.h"

#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace debug_print::plugin {
namespace {

// Whether code calls a function that reads the grid's size. A method's name, or one deep in a library, has
// many meanings, so then all of them must.
bool callsReadGrid(Unit &U, Span Code, int Depth = 0) {
  constexpr int MaxDepth = 5;
  const Tokens &T = U.T;
  const auto Reads = [&](Index Parameters) {
    const Span Body = T.inside(bodyAfter(T, Parameters));
    return mentions(T, Body, "gridDim") || (Depth < MaxDepth && callsReadGrid(U, Body, Depth + 1));
  };
  const auto LeadsThere = [&](Index Paren) {
    // isCall() leaves attributes out.
    if (!T.is(Paren, tok::l_paren) || !T.is(calleeOf(T, Paren), tok::identifier))
      return false;
    const std::vector<Index> All = U.Code.definitionsFor(Paren);
    if (Depth == 0 && !T.is(calleeOf(T, Paren) - 1, tok::period, tok::arrow))
      return llvm::any_of(All, Reads);
    return !All.empty() && llvm::all_of(All, Reads);
  };
  return mentions(T, Code, "this_grid") ||
         llvm::any_of(llvm::seq(Code.Begin, Code.End), LeadsThere);
}

} // namespace

void Watch::add(const Anchor &Where, StringRef Purpose, const std::string &Code, int Rank) {
  U.Changes.insert({Where.At, Where.Part, Where.Beside, Code, Name, Purpose, Rank});
}

void Watch::followInitializers(Span Initializers) {
  const Declarator &D = Variable.Decl;
  const std::vector<Effect> Early = findEffects(T, U.Functions, D, Initializers);
  // member(x) copies x, although nothing says so.
  const auto First = llvm::find_if(Early, [&](const Effect &E) {
    const Index Open = T.parent(E.At);
    return E.Kind != Effect::Through && E.Certainty > Fate::Unknown &&
           T.word(E.At) == T.word(D.Name) &&
           !(Open == E.At - 1 && T.closes(E.At + 1) &&
             T.parent(Open) == T.parent(Initializers.Begin));
  });
  if (First == Early.end())
    return;
  const bool IsLast = !First->writes() && Effects.empty() && showsExit();
  Index Start = First->At;
  bool IsConditional = false;
  for (; T.parent(Start) != T.parent(Initializers.Begin); Start = T.previous(Start))
    IsConditional |= T.is(Start, tok::question, tok::ampamp, tok::pipepipe) ||
                     (T.is(Start, tok::l_brace) && capturesOf(T, Start) != None);
  const auto Open = [&](const Place &At) {
    return "(" + Text.showAtOnce(At, When.Init, IsLast ? Exit : ExitRule::NoGuard) + ", ";
  };
  if (IsConditional || D.IsPack ||
      !W.wrap({First->At, First->At + 1}, D.Name, "early", Open,
              [](const Place &) { return ")"; })) {
    // What may merely be written is still worth showing.
    if (First->writes())
      return;
    U.Report.report(First->At, Diag::MovedBeforeBody, {T.word(D.Name).str()});
  }
  When.Init = false;
  Exit = IsLast ? ExitRule::NoGuard : Exit;
}

void Watch::declare(const Anchor &Where, bool ForProbes) {
  if (ForProbes && wantsProbe())
    W.setProbed();
  const Place &At = Where.At;
  if (!Text.hasWatch()) {
    if (!Variable.Decl.IsPack && (showsExit() || When.Write || When.Sync || When.Wait))
      U.Report.report(Name, Diag::UnwatchedBinding, {T.word(Name).str()});
    else if (!Variable.Implied && (When.Exit || When.Write || When.Sync || When.Wait))
      U.Report.report(Variable.Attributes.argumentsOf(Attribute::At).Begin - 2, Diag::NotApplicable,
                      {"at", "a pack"});
    if (When.Init)
      add(Where, "watch", Text.make(At) + ";");
    return;
  }
  if (Text.isVariableLength())
    add(Where, "first", Text.declareFirstElement(At));
  add(Where, "watch", formatv("[[maybe_unused]] auto {0} = {1};", Text.watch(At), Text.make(At)));
}

void Watch::start(const Anchor &Where, bool AfterProbes) {
  if (!Text.hasWatch())
    return;
  std::string Init = When.Init ? Text.watch(Where.At) + ".init();" : "";
  if (Unseen != UnseenWrites::None)
    Init.insert(0, Text.mindUnseenWrites(Where.At, Exit, Unseen == UnseenWrites::ToItself));
  // Among the uses of a macro, the one that may miss the most decides.
  const int Rank = Unseen == UnseenWrites::None
                       ? 0
                       : (static_cast<int>(Unseen) * static_cast<int>(ExitRule::Always)) +
                             static_cast<int>(Exit);
  if (AfterProbes && wantsProbe())
    add(Where, "init",
        formatv("if (!{0}({1})) {{{2}}", injected("left_to_probes"), Text.watch(Where.At), Init),
        Rank);
  else if (!Init.empty())
    add(Where, "init", Init, Rank);
  if (Exit != ExitRule::NoGuard && lacksGuards(*this) && Scope.empty())
    add(Where, "exit", Text.leaveNow(Where.At, Exit));
  else if (Exit != ExitRule::NoGuard && lacksGuards(*this))
    followExits(*this, Scope, Exit);
  else if (Exit != ExitRule::NoGuard)
    add(Where, "exit", Text.guard(Where.At, Exit), static_cast<int>(Exit));
}

void Watch::followScope() {
  if (!Text.hasWatch())
    return;
  followReleases(*this);
  if (When.Write)
    followWrites(*this);
  followBarriers(*this);
}

bool Watch::wantsProbe() const {
  const Declarator &D = Variable.Decl;
  const bool MayBeView =
      D.Indirection > 0 ? Variable.Attributes.has(Attribute::Shape) : !hasArithmeticType(T, D);
  // Such a view is not the grid's, but a block's or a thread's.
  const bool IsLocal = llvm::any_of(Variable.Attributes.Arguments, [&](const auto &Given) {
    return mentions(T, Given.second, "blockIdx") || mentions(T, Given.second, "threadIdx") ||
           callsReadGrid(U, Given.second);
  });
  return MayBeView && !IsLocal && !D.IsPack && !Variable.Attributes.has(Attribute::When) &&
         (When.Init || When.Exit);
}

std::string Watch::probeCall(const Place &At) const {
  return formatv("{0}<{1}, {2}, {3}>(debug_print_moment, {4});", injected("probe"), When.Init,
                 When.Exit, !Variable.Attributes.has(Attribute::At), Text.watch(At));
}

} // namespace debug_print::plugin

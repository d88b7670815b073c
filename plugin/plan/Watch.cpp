#include "plan/Watch.h"

#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace debug_print::plugin {

Watch::Watch(Unit &U, const Subject &Variable, Span Scope)
    : U(U), T(U.T), Variable(Variable), A(Variable.Attributes), Scope(Scope), W(U, A),
      ArrayRank(variableLengthRank(T, Variable.Decl)),
      Effects(findEffects(T, U.Functions, Variable.Decl, Scope)), Barriers(findBarriers(T, Scope)) {
  W.setTitle(A.argumentsOf(Attribute::Plain));
  U.MayPrintStructs |= !hasArithmeticType(T, Variable.Decl);
  if (!Variable.Implied)
    W.warnIfShapeless(Variable.Decl, Variable.Decl.Name);
  chooseMoments();
  findNamesakes();
}

void Watch::chooseMoments() {
  const Declarator &D = Variable.Decl;
  const bool IsShared = hasCudaAttribute(T, D.Specifiers, "shared");
  When = A.At;
  if (!A.has(Attribute::At)) {
    When.Sync = IsShared;
    When.Init = !IsShared && (Variable.IsParameter || !D.Initializer.empty() || D.IsBitField);
    When.Exit = !IsShared && !When.Init;
    for (const Effect &E : Effects)
      if (When.Init && E.changes())
        Exit = std::max(Exit, E.Kind == Effect::Through ? ExitRule::IfWrittenThrough
                                                        : ExitRule::IfWritten);
  } else if (When.Sync && Barriers.empty()) {
    U.Report.report(A.Start, Diag::NoBarrier, {T.word(D.Name).str()});
  }
  if (When.Exit)
    Exit = ExitRule::Always;
  else if (When.Sync && llvm::all_of(Barriers, [](const Barrier &B) { return !B.Group.empty(); }))
    Exit = ExitRule::UnlessSynced;
}

std::string Watch::variableName(const Place &At) const {
  const Index Name = Variable.Decl.Name;
  return At.inMacroBody() ? W.places().text({Name, Name + 1}, At) : T.word(Name).str();
}

std::string Watch::name(const Place &At) const {
  return At.inMacroBody() ? "DEBUG_PRINT_WATCH(" + variableName(At) + ")"
                          : "debug_print_watch_" + variableName(At);
}

std::string Watch::ruleName() const {
  static constexpr const char *Names[] = {"", "if_written_through", "if_written", "unless_synced",
                                          "always"};
  return Names[static_cast<size_t>(Exit)];
}

void Watch::add(const Anchor &Where, StringRef Purpose, const std::string &Text, int Rank) {
  U.Changes.insert({Where.At, Where.Part, Where.Beside, Text, Variable.Decl.Name, Purpose, Rank});
}

std::string Watch::leaveCall() const {
  return "template leave<" + injected("at_exit::" + ruleName()) + ">()";
}

// An expression that yields the watch. A pack has none, and is dumped at once.
std::string Watch::makeWatch(const Place &At) {
  const Declarator &D = Variable.Decl;
  std::vector<std::string> Flags;
  if (ArrayRank > 0)
    Flags = W.extentsOfArray(variableName(At), ArrayRank);
  else if (isAutomatic(T, D))
    Flags.push_back(injected("local()"));
  if (Variable.Implied)
    Flags.push_back(injected("lenient()"));
  if (Variable.SharesTitle)
    Flags.push_back(injected("prefix()"));
  if (A.has(Attribute::When))
    Flags.push_back(W.condition(At));
  const std::string Site = W.site({D.Name, D.Name + 1}, At);
  if (D.IsPack)
    return formatv("{0}({1}, {2}, 0, {3}, {4}...)", injected("dump_pack"), Site,
                   injected("moment::init"), W.options(At, Flags), variableName(At));
  return formatv("{0}{1}<{2}>({3}, {4}, {5})",
                 U.Changes.appearAt(At, W.places().fileLocation(D.Name)), injected("watch"),
                 Variable.IsParameter || !D.Initializer.empty(), Site, W.options(At, Flags),
                 ArrayRank > 0 ? "debug_print_first_" + T.word(D.Name).str()
                               : W.expression({D.Name, D.Name + 1}, At));
}

void Watch::followInitializers(Span Initializers) {
  const Declarator &D = Variable.Decl;
  const std::vector<Effect> Early = findEffects(T, U.Functions, D, Initializers);
  // member(x) copies x, although nothing says so.
  const auto First = llvm::find_if(Early, [&](const Effect &E) {
    const Index Open = T.parent(E.At);
    return E.Kind != Effect::Through && T.word(E.At) == T.word(D.Name) &&
           !(Open == E.At - 1 && T.closes(E.At + 1) &&
             T.parent(Open) == T.parent(Initializers.Begin));
  });
  if (First == Early.end())
    return;
  const bool IsLast = !First->writes() && Effects.empty() && Exit != ExitRule::Never;
  Index Start = First->At;
  bool IsConditional = false;
  for (; T.parent(Start) != T.parent(Initializers.Begin); Start = T.previous(Start))
    IsConditional |= T.is(Start, tok::question, tok::ampamp, tok::pipepipe) ||
                     (T.is(Start, tok::l_brace) && capturesOf(T, Start) != None);
  const auto Open = [&](const Place &At) {
    return "(" + (When.Init ? makeWatch(At) + ".init(), " : "") +
           (IsLast ? makeWatch(At) + "." + leaveCall() + ", " : "");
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
  Exit = IsLast ? ExitRule::Never : Exit;
}

void Watch::declare(const Anchor &Where, bool ForProbes) {
  if (ForProbes && wantsProbe())
    W.setProbed();
  const Place &At = Where.At;
  if (Variable.Decl.IsPack) {
    if (!Variable.Implied && (When.Exit || When.Write || When.Sync))
      U.Report.report(A.argumentsOf(Attribute::At).Begin - 2, Diag::NotApplicable,
                      {"at", "a pack"});
    if (When.Init)
      add(Where, "watch", makeWatch(At) + ";");
    return;
  }
  if (ArrayRank > 0)
    add(Where, "first",
        formatv("auto* const debug_print_first_{0} = {1};", T.word(Variable.Decl.Name),
                Writer::firstOfArray(variableName(At), ArrayRank)));
  add(Where, "watch", formatv("[[maybe_unused]] auto {0} = {1};", name(At), makeWatch(At)));
}

void Watch::start(const Anchor &Where, bool AfterProbes) {
  if (Variable.Decl.IsPack)
    return;
  const std::string Init = When.Init ? name(Where.At) + ".init();" : "{}";
  if (AfterProbes && wantsProbe())
    add(Where, "init",
        formatv("if (!{0}({1})) {2}", injected("left_to_probes"), name(Where.At), Init));
  else if (When.Init)
    add(Where, "init", Init);
  if (Exit != ExitRule::Never && lacksGuards() && Scope.empty())
    add(Where, "exit", leaveStatement(Where.At, ruleName()));
  else if (Exit != ExitRule::Never && lacksGuards())
    followExits(Scope, ruleName());
  else if (Exit != ExitRule::Never)
    add(Where, "exit",
        formatv("DEBUG_PRINT_ON_EXIT({0}, {1});", variableName(Where.At), ruleName()),
        static_cast<int>(Exit));
}

bool Watch::wantsProbe() const {
  const Declarator &D = Variable.Decl;
  const bool MayBeView = D.Indirection > 0 ? A.has(Attribute::Shape) : !hasArithmeticType(T, D);
  // Such a view is not the grid's, but a block's or a thread's.
  const bool IsLocal = llvm::any_of(A.Arguments, [&](const auto &Given) {
    return mentions(T, Given.second, "blockIdx") || mentions(T, Given.second, "threadIdx");
  });
  return MayBeView && !IsLocal && !D.IsPack && !A.has(Attribute::When) && (When.Init || When.Exit);
}

std::string Watch::probeCall(const Place &At) const {
  return formatv("{0}<{1}, {2}, {3}>(debug_print_moment, {4});", injected("probe"), When.Init,
                 When.Exit, !A.has(Attribute::At), name(At));
}

} // namespace debug_print::plugin

#include "Watch.h"

#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace debug_print::plugin {

Watch::Watch(Unit &U, const Subject &Variable, Span Scope)
    : U(U), T(U.T), Variable(Variable), A(Variable.Attributes), Scope(Scope), W(U, A),
      Effects(findEffects(T, U.Functions, Variable.Decl, Scope)), Barriers(findBarriers(T, Scope)) {
  W.setTitle(A.argumentsOf(Attribute::Plain));
  U.MayPrintStructs |= !hasArithmeticType(T, Variable.Decl);
  chooseMoments();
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
      if (When.Init && E.Kind != Effect::Return)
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

void Watch::declare(const Anchor &Where) {
  const Declarator &D = Variable.Decl;
  const Place &At = Where.At;
  std::vector<std::string> Flags;
  if (isAutomatic(T, D))
    Flags.push_back(injected("local()"));
  if (Variable.Implied)
    Flags.push_back(injected("lenient()"));
  if (Variable.SharesTitle)
    Flags.push_back(injected("prefix()"));
  const std::string Site = W.site({D.Name, D.Name + 1}, At);
  if (D.IsPack) {
    add(Where, "watch",
        formatv("{0}({1}, {2}, 0, {3}, {4}...);", injected("dump_pack"), Site,
                injected("moment::init"), W.options(At, Flags), variableName(At)));
    return;
  }
  if (A.has(Attribute::When))
    Flags.push_back(injected("when([&] { return static_cast<bool>(" +
                             W.expression(A.argumentsOf(Attribute::When), At) + "); })"));
  add(Where, "watch",
      formatv("[[maybe_unused]] auto {0} = {1}{2}<{3}>({4}, {5}, {6});", name(At),
              U.Changes.appearAt(At, W.places().fileLocation(D.Name)), injected("watch"),
              Variable.IsParameter || !D.Initializer.empty(), Site, W.options(At, Flags),
              W.expression({D.Name, D.Name + 1}, At)));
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
  if (Exit != ExitRule::Never)
    add(Where, "exit",
        formatv("DEBUG_PRINT_ON_EXIT({0}, {1});", variableName(Where.At), ruleName()),
        static_cast<int>(Exit));
}

bool Watch::wantsProbe() const {
  const Declarator &D = Variable.Decl;
  const bool MayBeView = D.Indirection > 0 ? A.has(Attribute::Shape) : !hasArithmeticType(T, D);
  return MayBeView && !D.IsPack && !A.has(Attribute::When) && (When.Init || When.Exit);
}

std::string Watch::probeCall(const Place &At) const {
  return formatv("{0}<{1}, {2}, {3}>(debug_print_moment, {4});", injected("probe"), When.Init,
                 When.Exit, !A.has(Attribute::At), name(At));
}

// The body of the innermost lambda or local class, within the scope, that holds a token.
Index Watch::enclosingLambda(Index I) const {
  for (Index Open = T.parent(I); Open >= Scope.Begin; Open = T.parent(Open))
    if (T.is(Open, tok::l_brace) && classifyBrace(T, Open) != Brace::List &&
        (classifyBrace(T, Open) == Brace::Class || capturesOf(T, Open) != None))
      return Open;
  return None;
}

// Code in a lambda can name the watch only if the lambda captures everything by reference.
bool Watch::canReach(Index I) const {
  for (Index Body = enclosingLambda(I); Body != None; Body = enclosingLambda(Body)) {
    const Index Captures = capturesOf(T, Body);
    if (Captures == None || !T.is(Captures + 1, tok::amp) ||
        !T.is(Captures + 2, tok::r_square, tok::comma))
      return false;
  }
  return true;
}

// Tries the statement at a token, then those around it, until one is outside macros and in reach.
bool Watch::addAround(Index I, llvm::function_ref<bool(const Statement &)> Add) const {
  for (std::optional<Statement> S = statementAt(T, I); S && S->Range.Begin >= Scope.Begin;
       S = enclosingStatement(T, *S))
    if (canReach(S->Range.Begin) && Add(*S))
      return true;
  return false;
}

void Watch::followWrite(const Effect &E) {
  const auto Call = [&](Index Start, const Place &At) {
    return formatv("{0}.{1}({2}, {3})", name(At),
                   E.Kind == Effect::Write ? "write" : "write_through", W.line(Start, At),
                   W.step(At))
        .str();
  };
  const Index Name = Variable.Decl.Name;
  // A loop's increment is a statement in all but name.
  Index Paren = T.parent(E.At);
  while (T.is(Paren, tok::l_paren, tok::l_square) && controlKeywordOf(T, Paren) == None)
    Paren = T.parent(Paren);
  if (T.is(controlKeywordOf(T, Paren), tok::kw_for) && canReach(E.At) &&
      T.find({Paren + 1, E.At}, tok::semi) != None) {
    Index Start = T.match(Paren);
    while (!T.is(Start - 1, tok::semi))
      Start = T.previous(Start);
    if (Start <= E.At && W.wrap(
                             {Start, T.match(Paren)}, Name, [](const Place &) { return "(void)("; },
                             [&](const Place &At) {
                               return formatv("), {0}.write({1}, {2})", name(At), W.line(Start, At),
                                              W.step(At));
                             }))
      return;
  }
  const bool Placed = addAround(E.At, [&](const Statement &S) {
    // Nothing runs after a return; the exit, if it was asked for, shows its effect.
    return T.is(S.Range.Begin, tok::kw_return) ||
           W.addAfter(
               S, Name, "write", [&](const Place &At) { return Call(S.Range.Begin, At) + ";"; },
               E.Kind);
  });
  if (!Placed && statementAt(T, E.At)->Range.Begin >= Scope.Begin)
    U.Report.report(E.At, Diag::HiddenMoment, {T.word(Name).str(), "write"});
}

void Watch::followRelease(const Effect &E) {
  if (E.Kind == Effect::Return && enclosingLambda(E.At) != None)
    return;
  addAround(E.At, [&](const Statement &S) {
    return W.addBefore(
        S, Variable.Decl.Name, "leave",
        [&](const Place &At) {
          return formatv("{0}.template leave<{1}>();", name(At),
                         injected("at_exit::" + ruleName()));
        },
        static_cast<int>(Exit));
  });
}

void Watch::followBarrier(const Barrier &B) {
  const auto Open = [&](const Place &At) {
    return B.HasResult ? formatv("{0}.sync({1}, ", name(At), W.step(At)).str() : "(";
  };
  const auto Close = [&](const Place &At) -> std::string {
    if (B.HasResult)
      return ")";
    if (B.Group.empty())
      return formatv(", {0}.sync({1}))", name(At), W.step(At));
    return formatv(", {0}.template sync_group<decltype({1})>({2}))", name(At),
                   W.places().text(B.Group, At), W.step(At));
  };
  if (canReach(B.Call.Begin) && W.wrap(B.Call, Variable.Decl.Name, Open, Close))
    return;
  // do { ...; __syncthreads(); } while (0) ends with its barrier.
  const Index Tail = B.Call.End;
  if (B.Group.empty() && T.is(Tail, tok::semi) && T.is(Tail + 2, tok::kw_while) &&
      T.spelling(T.inside(Tail + 3)).find_first_not_of("0false") == std::string::npos &&
      canReach(Tail) && statementAt(T, B.Call.Begin)->InBlock &&
      W.addAfter(*statementAt(T, Tail + 2), Variable.Decl.Name, "sync",
                 [&](const Place &At) { return formatv("{0}.sync({1});", name(At), W.step(At)); }))
    return;
  U.Report.report(B.Call.Begin, Diag::HiddenMoment, {T.word(Variable.Decl.Name).str(), "barrier"});
}

void Watch::followScope() {
  if (Variable.Decl.IsPack)
    return;
  for (const Effect &E : Effects) {
    if (E.Kind < Effect::Release && When.Write)
      followWrite(E);
    else if (E.Kind >= Effect::Release && Exit != ExitRule::Never)
      followRelease(E);
  }
  if (When.Sync)
    for (const Barrier &B : Barriers)
      followBarrier(B);
}

} // namespace debug_print::plugin

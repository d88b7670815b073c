#include "plan/Variables.h"

#include "clang/Lex/Preprocessor.h"

#include <deque>

using namespace clang;

namespace debug_print::plugin {
namespace {

void watchAt(Unit &U, llvm::ArrayRef<Subject> Variables, const Anchor &Where, Span Scope) {
  for (const Subject &Variable : Variables) {
    Watch W(U, Variable, Scope);
    W.declare(Where);
    W.start(Where);
    W.followScope();
  }
}

bool hasGoto(const Tokens &T, Index InFunction) {
  return mentions(T, outermostFunction(T, InFunction - 1), "goto");
}

// A goto from outside the scope to one of these labels.
Index findJumpTo(const Tokens &T, Span Labels, Span Scope) {
  for (const Index I : T.occurrences("goto", outermostFunction(T, Scope.Begin - 1)))
    if (!Scope.contains(I) && mentions(T, Labels, T.word(I + 1)))
      return I;
  return None;
}

// Whether control can come to one of these labels from outside the scope.
bool isEntry(const Tokens &T, Span Labels, Span Scope) {
  return T.find(Labels, tok::kw_case) != None || T.find(Labels, tok::kw_default) != None ||
         findJumpTo(T, Labels, Scope) != None;
}

// A goto from outside the scope into one of its inner blocks, which no watch can be kept clear of.
Index findJumpInto(const Tokens &T, Span Scope) {
  if (!hasGoto(T, Scope.Begin))
    return None;
  for (Index I = Scope.Begin; I < Scope.End; ++I)
    if (T.is(I, tok::identifier) && T.is(I + 1, tok::colon) && T.parent(I) >= Scope.Begin &&
        T.is(I - 1, tok::semi, tok::l_brace, tok::r_brace))
      if (const Index Jump = findJumpTo(T, {I, I + 1}, Scope))
        return Jump;
  return None;
}

// Cuts the rest of a block at the labels that a jump from outside could land on.
std::vector<Span> splitAtEntries(const Tokens &T, Span Scope) {
  std::vector<Span> Parts{Scope};
  const auto HasLabel = [&](StringRef Keyword) {
    return llvm::any_of(T.occurrences(Keyword, Scope),
                        [&](Index I) { return T.parent(I) < Scope.Begin; });
  };
  if (!hasGoto(T, Scope.Begin) && !HasLabel("case") && !HasLabel("default"))
    return Parts;
  for (Index I = Scope.Begin; I < Scope.End;) {
    const Index Begin = skipLabels(T, I);
    if (Begin != I && isEntry(T, {I, Begin}, Scope)) {
      Parts.back().End = I;
      Parts.push_back({Begin, Scope.End});
    }
    I = endOfStatement(T, Begin);
  }
  return Parts;
}

// A variable of this part that a later part uses, and that braces around this part would hide.
Index findEscapingName(const Tokens &T, Span Part, Index BlockEnd) {
  for (Index I = skipLabels(T, Part.Begin); I < Part.End; I = skipLabels(T, endOfStatement(T, I)))
    for (const Declarator &D : parseDeclaration(T, {I, endOfStatement(T, I) - 1}))
      if (mentions(T, {Part.End, BlockEnd}, T.word(D.Name)))
        return D.Name;
  return None;
}

// A jump may pass a variable that has no initializer, but not its watch. So each stretch between
// labels that uses the variable gets a block, and a watch, of its own.
bool watchBetweenLabels(Unit &U, const Subject &Variable, llvm::ArrayRef<Span> Parts) {
  const Tokens &T = U.T;
  Writer W(U, Variable.Attributes);
  const StringRef Name = T.word(Variable.Decl.Name);
  const bool IsUsed = mentions(T, {Parts.front().Begin, Parts.back().End}, Name);
  for (const Span &Part : Parts) {
    if (IsUsed ? !mentions(T, Part, Name) : &Part != &Parts.front())
      continue;
    if (const Index Hidden = findEscapingName(T, Part, Parts.back().End)) {
      U.Report.report(Variable.Attributes.Start, Diag::JumpedOver, {T.word(Hidden).str()});
      return true;
    }
    const std::optional<Place> Open = W.places().after(Part.Begin - 1);
    // [[fallthrough]]; must stay directly ahead of the label.
    const Index Tail = startOfAttributes(T, Part.last());
    const Index End =
        Tail > Part.Begin && mentions(T, {Tail, Part.End}, "fallthrough") ? Tail : Part.End;
    const std::optional<Place> Close = W.places().before(End);
    if (!Open || !Close)
      return false;
    const Span Block{Part.Begin - 1, End + 1};
    U.Changes.insert({*Open, Role::Opening, Block, "{", Variable.Decl.Name, "stretch"});
    U.Changes.insert({*Close, Role::Closing, Block, "}", Variable.Decl.Name, "stretch"});
    watchAt(U, Variable, {*Open, Role::Leading, Block}, Part);
  }
  return true;
}

// The specifiers, for a second declaration, with others' attributes but not ours.
std::string specifiersOf(const Tokens &T, const Writer &W, const Declarator &D, const Place &At) {
  std::string Text;
  Index Start = D.Specifiers.Begin;
  const auto CopyUpTo = [&](Index End) {
    Text += Start < End ? W.places().text({Start, End}, At) + " " : "";
  };
  for (Index I = Start; I < D.Specifiers.End; I = T.next(I)) {
    if (!T.is(I, tok::l_square) || !mentions(T, T.inside(I), "debug_print"))
      continue;
    CopyUpTo(I);
    Start = T.next(I);
    Text.insert(0, mentions(T, T.inside(I), "maybe_unused") ? "[[maybe_unused]] " : "");
  }
  CopyUpTo(D.Specifiers.End);
  return Text;
}

// In `int a = 1, b = a++;`, a's dump has to come before b's initializer.
std::optional<Anchor> splitAfter(Unit &U, const Subject &Variable, Writer &W, Index Semi) {
  const Declarator &D = Variable.Decl;
  const Index Comma = D.Range.End;
  if (!U.T.is(Comma, tok::comma) || D.Initializer.End != Comma ||
      U.T.find(D.Specifiers, tok::l_brace) != None ||
      findEffects(U.T, U.Functions, D, {Comma, Semi}).empty())
    return std::nullopt;
  const std::optional<Place> At = W.places().after(Comma);
  if (!At || !W.replace({Comma, Comma + 1}, [](const Place &) { return ";"; }))
    return std::nullopt;
  U.Changes.insert(
      {*At, Role::Leading, {Comma, Semi}, specifiersOf(U.T, W, D, *At), D.Name, "type"});
  return Anchor{*At, Role::Trailing, {D.Specifiers.Begin, Comma + 1}};
}

struct PragmaText {
  unsigned Length = 0;
  std::string Words; // without comments or line breaks
};

// Reads a #pragma to the end of its line; a _Pragma or a macro to the end of its arguments.
PragmaText readPragma(const Preprocessor &PP, SourceLocation Start, bool IsDirective) {
  const SourceManager &SM = PP.getSourceManager();
  const auto [File, Offset] = SM.getDecomposedLoc(Start);
  const StringRef Buffer = SM.getBufferData(File);
  Lexer Raw(SM.getLocForStartOfFile(File), PP.getLangOpts(), Buffer.begin(),
            Buffer.begin() + Offset, Buffer.end());
  PragmaText Result;
  Token Tok;
  for (int Count = 0, Depth = 0;; ++Count) {
    Raw.LexFromRawLexer(Tok);
    const bool IsPast = IsDirective ? Tok.isAtStartOfLine() : Depth == 0 && Tok.isNot(tok::l_paren);
    if (Tok.is(tok::eof) || (Count > 0 && IsPast))
      return Result;
    Depth += static_cast<int>(Tok.is(tok::l_paren)) - static_cast<int>(Tok.is(tok::r_paren));
    if (!IsDirective || Count >= 2)
      Result.Words += (!Result.Words.empty() && Tok.hasLeadingSpace() ? " " : "") +
                      Lexer::getSpelling(Tok, SM, PP.getLangOpts());
    Result.Length = SM.getFileOffset(Tok.getLocation()) + Tok.getLength() - Offset;
  }
}

// Takes the pragmas off a loop, and returns them in a form that can stand within a line.
std::optional<std::string> takePragmas(Unit &U, Index Loop) {
  const Preprocessor &PP = U.T.preprocessor();
  const SourceManager &SM = PP.getSourceManager();
  std::string Moved;
  for (const Pragma &P : U.T.pragmasBefore(Loop)) {
    const SourceLocation Start = SM.getFileLoc(P.Loc);
    const PragmaText Text = readPragma(PP, Start, P.IsDirective);
    const std::string Words = readPragma(PP, SM.getSpellingLoc(P.Loc), P.IsDirective).Words;
    const SourceLocation Last = Start.getLocWithOffset(static_cast<int>(Text.Length) - 1);
    if (StringRef(Text.Words + Words).contains("omp ") ||
        !SM.isBeforeInTranslationUnit(Last, SM.getFileLoc(U.T.loc(Loop))))
      return std::nullopt;
    U.Changes.blank(Start, Text.Length);
    Moved += P.IsDirective ? "_Pragma(" + quote(Text.Words) + ") " : Text.Words + " ";
  }
  return Moved;
}

class ControlRewriter {
public:
  ControlRewriter(Unit &U, llvm::ArrayRef<Subject> Variables, Span Clause)
      : U(U), T(U.T), Variables(Variables), Clause(Clause), Paren(T.parent(Clause.Begin)),
        Keyword(controlKeywordOf(T, Paren)), Whole{Keyword, endOfStatement(T, Keyword)},
        Head(T.spelling({Keyword, Paren + 1})), W(U, Variables.front().Attributes) {}

  bool run() {
    const Index Colon = T.find(Clause, tok::colon);
    const bool IsFirst = Clause.Begin == Paren + 1;
    if (T.is(Keyword, tok::kw_for) && T.is(Clause.End, tok::r_paren) && Colon != None)
      return watchInBody();
    if (T.is(Clause.End, tok::semi) && IsFirst)
      return hoistInitializer();
    if (!T.is(Keyword, tok::kw_for) && Variables.front().Decl.Range.End == Clause.End)
      return hoistCondition();
    U.Report.report(Variables.front().Attributes.Start, Diag::InForCondition);
    return true;
  }

private:
  // for (T x : range) BODY  ->  for (T x : range) { DUMP BODY }
  bool watchInBody() {
    const Span Body{T.next(Paren), Whole.End};
    const std::optional<Place> At = W.places().after(T.match(Paren));
    const std::optional<Place> End = W.places().after(Whole.last());
    if (!At || !End)
      return false;
    const Span Block{Body.Begin - 1, Body.End + 1};
    U.Changes.insert({*At, Role::Opening, Block, "{", Keyword, "body"});
    U.Changes.insert({*End, Role::Closing, Block, "}", Keyword, "body"});
    watchAt(U, Variables, {*At, Role::Leading, Block}, Body);
    return true;
  }

  // if (INIT; REST  ->  { INIT; DUMP if (REST }
  bool hoistInitializer() {
    const std::optional<std::string> Pragmas =
        T.is(Keyword, tok::kw_for) ? takePragmas(U, Keyword) : "";
    if (!Pragmas) {
      U.Report.report(Variables.front().Attributes.Start, Diag::InParallelLoop);
      return true;
    }
    const std::optional<Place> At = W.places().after(Clause.End);
    if (!At || !openBlock("{"))
      return false;
    const Span Declaration{Clause.Begin, Clause.End + 1};
    watchAt(U, Variables, {*At, Role::Trailing, Declaration}, {Declaration.End, Whole.End});
    const bool HasThreeClauses = T.find({Declaration.End, T.match(Paren)}, tok::semi) != None;
    U.Changes.insert({*At, Role::Closing, Declaration,
                      *Pragmas + Head + (HasThreeClauses ? ";" : ""), Keyword, "head"});
    return true;
  }

  // if (T x = e) REST       ->  { T x = e; DUMP if (x) REST }
  // while (T x = e) BODY    ->  while (true) { T x = e; DUMP if (!(x)) break; BODY }
  bool hoistCondition() {
    const bool IsLoop = T.is(Keyword, tok::kw_while);
    const std::optional<Place> At = W.places().before(Clause.End);
    if (!At || !openBlock(IsLoop ? "while (true) {" : "{"))
      return false;
    const Index Name = Variables.front().Decl.Name;
    U.Changes.insert({*At, Role::Trailing, Clause, ";", Keyword, "semicolon"});
    watchAt(U, Variables, {*At, Role::Trailing, Clause}, {Clause.End, Whole.End});
    const std::string Test = W.places().text({Name, Name + 1}, *At);
    U.Changes.insert(
        {*At, Role::Closing, Clause,
         IsLoop ? "if (!static_cast<bool>(" + Test + ")) break; if (true" : Head + Test, Keyword,
         "head"});
    return true;
  }

  bool openBlock(const std::string &Opening) {
    const std::optional<Place> End = W.places().after(Whole.last());
    if (!End || !W.replace({Keyword, Paren + 1}, [&](const Place &) { return Opening; }))
      return false;
    // Inside anything that is added after the statement as a whole.
    U.Changes.insert({*End, Role::Closing, {Paren, Whole.End}, "}", Keyword, "block"});
    return true;
  }

  Unit &U;
  const Tokens &T;
  llvm::ArrayRef<Subject> Variables;
  Span Clause;
  Index Paren;
  Index Keyword;
  Span Whole;
  std::string Head;
  Writer W;
};

} // namespace

bool instrumentLocals(Unit &U, llvm::ArrayRef<Subject> Variables, const Statement &Declaration) {
  const Tokens &T = U.T;
  const Index Semi = Declaration.Range.last();
  const Index End = Declaration.InBlock ? T.match(T.parent(Semi)) : Semi + 1;
  if (const Index Jump = findJumpInto(T, {Semi + 1, End})) {
    U.Report.report(Jump, Diag::JumpedInto, {T.word(Variables.front().Decl.Name).str()});
    return true;
  }
  const std::vector<Span> Parts = splitAtEntries(T, {Semi + 1, End});
  for (const Subject &Variable : Variables) {
    Writer W(U, Variable.Attributes);
    if (Parts.size() > 1) {
      if (!watchBetweenLabels(U, Variable, Parts))
        return false;
      continue;
    }
    const std::optional<Place> At = W.edgeOf(Declaration, true);
    if (!At)
      return false;
    const std::optional<Anchor> Early = splitAfter(U, Variable, W, Semi);
    watchAt(U, Variable, Early.value_or(Anchor{*At, Role::Trailing, Declaration.Range}),
            {Early ? Variable.Decl.Range.End : Semi + 1, End});
  }
  return true;
}

bool instrumentControlVariables(Unit &U, llvm::ArrayRef<Subject> Variables, Span Clause) {
  return ControlRewriter(U, Variables, Clause).run();
}

bool instrumentParameters(Unit &U, llvm::ArrayRef<Subject> Variables, Index Paren) {
  const Tokens &T = U.T;
  const Index Body = bodyAfter(T, Paren);
  const std::optional<Place> At = Places(T, Variables.front().Attributes.Start).entryOf(Body);
  if (!At)
    return false;
  const Anchor Entry{*At, Role::Leading, {Body, T.next(Body) + 1}};
  const bool IsKernel = isKernel(T, Paren);
  const Index Colon = T.find({T.next(Paren), Body}, tok::colon);

  std::deque<Watch> Watches;
  std::string Probes;
  for (const Subject &Variable : Variables) {
    Watch &W = Watches.emplace_back(U, Variable, T.inside(Body));
    if (Colon != None)
      W.followInitializers({Colon + 1, Body});
    W.declare(Entry, IsKernel);
    if (IsKernel && W.wantsProbe())
      Probes += (Probes.empty() ? "" : " ") + W.probeCall(*At);
  }
  if (!Probes.empty())
    U.Changes.insert(
        {*At, Entry.Part, Entry.Beside, "DEBUG_PRINT_PROBE(" + Probes + ")", Body, "probe"});
  for (Watch &W : Watches) {
    W.start(Entry, IsKernel);
    W.followScope();
  }
  return true;
}

} // namespace debug_print::plugin

#include "syntax/Places.h"

#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace debug_print::plugin {

Places::Places(const Tokens &T, Index Home) : T(T), SM(T.preprocessor().getSourceManager()) {
  for (SourceLocation Loc = T.loc(Home);; Loc = SM.getImmediateMacroCallerLoc(Loc)) {
    if (!SM.isMacroArgExpansion(Loc))
      Homes.push_back(Loc);
    if (Loc.isFileID())
      break;
  }
}

// From the first or last token of an expansion to the macro use, or parameter, that it replaced.
std::optional<SourceLocation> Places::stepOut(SourceLocation Loc, bool AtEnd) const {
  if (!Loc.isMacroID())
    return std::nullopt;
  SourceLocation Outer;
  const auto Length = static_cast<int>(
      Lexer::MeasureTokenLength(SM.getSpellingLoc(Loc), SM, T.preprocessor().getLangOpts()));
  const bool AtEdge =
      AtEnd ? SM.isAtEndOfImmediateMacroExpansion(Loc.getLocWithOffset(Length), &Outer)
            : SM.isAtStartOfImmediateMacroExpansion(Loc, &Outer);
  return AtEdge ? std::optional(Outer) : std::nullopt;
}

// An argument that holds the annotation is changed in any case.
bool Places::isFragile(const FragileArguments::Map &Arguments, SourceLocation Loc) const {
  const auto Found = Arguments.find(Loc);
  return Found != Arguments.end() && llvm::none_of(Homes, [&](SourceLocation Home) {
           return Found->second.fullyContains(Home);
         });
}

bool Places::isEditable(SourceLocation Loc) const {
  const auto SharesFrame = [&](SourceLocation Home) {
    return SM.getFileID(Home) == SM.getFileID(Loc);
  };
  return SM.getFileEntryRefForID(SM.getFileID(SM.getSpellingLoc(Loc))) &&
         (Loc.isFileID() || llvm::any_of(Homes, SharesFrame)) &&
         !isFragile(T.fragileArguments().Quoted, Loc);
}

// The first in a file, or else the one in the outermost macro, which was expanded first.
template <class Candidate, class Locate>
std::optional<Candidate> Places::choose(const std::vector<Candidate> &All,
                                        Locate LocationOf) const {
  std::optional<Candidate> Best;
  for (const Candidate &C : All) {
    const SourceLocation Loc = LocationOf(C);
    if (isEditable(Loc) && Loc.isFileID())
      return C;
    if (isEditable(Loc) && (!Best || Loc < LocationOf(*Best)))
      Best = C;
  }
  return Best;
}

void Places::collect(SourceLocation Loc, bool AtEnd, bool InArgument,
                     std::vector<Place> &Into) const {
  const bool IsArgument = SM.isMacroArgExpansion(Loc);
  if (IsArgument)
    collect(SM.getImmediateSpellingLoc(Loc), AtEnd, true, Into);
  if (const std::optional<SourceLocation> Outer = stepOut(Loc, AtEnd))
    collect(*Outer, AtEnd, InArgument, Into);
  if (!IsArgument)
    Into.push_back({Loc, AtEnd, InArgument});
}

void Places::collect(SourceLocation First, SourceLocation Last, bool InArgument,
                     std::vector<Extent> &Into) const {

  for (std::optional<SourceLocation> B = First; B; B = stepOut(*B, false))
    for (std::optional<SourceLocation> E = Last; E; E = stepOut(*E, true)) {
      SourceLocation BeginParameter;
      SourceLocation EndParameter;
      const bool BeginIsArgument = SM.isMacroArgExpansion(*B, &BeginParameter);
      if (BeginIsArgument && SM.isMacroArgExpansion(*E, &EndParameter) &&
          BeginParameter == EndParameter)
        collect(SM.getImmediateSpellingLoc(*B), SM.getImmediateSpellingLoc(*E), true, Into);
      else if (!BeginIsArgument && SM.getFileID(*B) == SM.getFileID(*E) && !(*E < *B))
        Into.push_back({{*B, false, InArgument}, {*E, true, InArgument}});
    }
}

std::optional<Place> Places::best(Index I, bool AtEnd) const {
  std::vector<Place> All;
  collect(T.loc(I), AtEnd, false, All);
  // In another use of the argument, its first token need not start a statement.
  const FragileArguments &Fragile = T.fragileArguments();
  llvm::erase_if(All, [&](const Place &P) {
    return isFragile(AtEnd ? Fragile.RepeatedLast : Fragile.RepeatedFirst, P.Loc);
  });
  return choose(All, [](const Place &P) { return P.Loc; });
}

std::optional<Place> Places::before(Index I) const { return best(I, false); }

std::optional<Place> Places::after(Index I) const { return best(I, true); }

std::optional<Place> Places::entryOf(Index Brace) const {
  Index First = Brace + 1;
  while (T.is(First, tok::kw___label__))
    First = T.find({First, T.match(Brace)}, tok::semi) + 1;
  const auto SetsArithmetic = [&](const Pragma &P) {
    const char *const Start = SM.getCharacterData(P.Loc);
    const StringRef Line(Start, std::strcspn(Start, "\n"));
    return Line.contains("STDC ") || Line.contains("clang fp ") || Line.contains("float_control");
  };
  if (llvm::none_of(T.pragmasBefore(First), SetsArithmetic))
    return after(First - 1);
  // Any other pragma belongs to the statement.
  return llvm::all_of(T.pragmasBefore(First), SetsArithmetic) ? before(First) : std::nullopt;
}

std::optional<Extent> Places::around(Span S) const {
  std::vector<Extent> All;
  collect(T.loc(S.Begin), T.loc(S.last()), false, All);
  return choose(All, [](const Extent &E) { return E.Begin.Loc; });
}

std::optional<std::string> Places::sourceText(Span S, const Place &At) const {
  std::vector<Extent> All;
  collect(T.loc(S.Begin), T.loc(S.last()), false, All);
  const auto Found = llvm::find_if(
      All, [&](const Extent &E) { return SM.getFileID(E.Begin.Loc) == SM.getFileID(At.Loc); });
  if (Found == All.end())
    return std::nullopt;

  // Token by token, which leaves out comments and line breaks.
  const auto [File, Offset] = SM.getDecomposedSpellingLoc(Found->Begin.Loc);
  const SourceLocation Last = SM.getSpellingLoc(Found->End.Loc);
  const StringRef Buffer = SM.getBufferData(File);
  const LangOptions &Language = T.preprocessor().getLangOpts();
  Lexer Raw(SM.getLocForStartOfFile(File), Language, Buffer.begin(), Buffer.begin() + Offset,
            Buffer.end());
  std::string Text;
  Token Tok;
  do {
    Raw.LexFromRawLexer(Tok);
    if (Tok.is(tok::hash) && !At.inMacroBody())
      return std::nullopt;
    if (!Text.empty() && (Tok.hasLeadingSpace() || Tok.isAtStartOfLine()))
      Text += ' ';
    Text += Lexer::getSpelling(Tok, SM, Language);
  } while (Tok.getLocation() < Last && Tok.isNot(tok::eof));
  return Text;
}

std::string Places::text(Span S, const Place &At) const {
  const std::optional<std::string> Source = sourceText(S, At);
  return Source ? *Source : T.spelling(S);
}

SourceLocation Places::fileLocation(Index I) const { return SM.getFileLoc(T.loc(I)); }

} // namespace debug_print::plugin

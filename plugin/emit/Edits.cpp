#include "emit/Edits.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace debug_print::plugin {
namespace {

constexpr int ReplacementSide = 2;

// Spaces, with the line breaks kept, escaped as they were or as a macro's definition needs.
std::string blanked(StringRef Old, bool InDefinition) {
  std::string New(Old.size(), ' ');
  for (size_t I = 0; I < Old.size(); ++I)
    if (Old[I] == '\n' || Old[I] == '\r' || Old[I] == '\t')
      New[I] = Old[I];
  if (!InDefinition)
    return New;
  std::string Escaped;
  for (size_t I = 0; I < New.size(); ++I) {
    if (New[I] == '\r' || (New[I] == '\n' && (I == 0 || New[I - 1] != '\r')))
      Escaped += '\\';
    Escaped += New[I];
  }
  return Escaped;
}

} // namespace

Edits::Edits(const Tokens &T, Reporter &Report, Layout Style)
    : T(T), SM(T.preprocessor().getSourceManager()), Report(Report), Style(Style) {}

std::pair<Edits::File &, unsigned> Edits::resolve(const Place &At) {
  const SourceLocation Loc = SM.getSpellingLoc(At.Loc);
  const auto [Id, Offset] = SM.getDecomposedLoc(Loc);
  File &F = Files.try_emplace(SM.getFileEntryForID(Id), File{SM.getLocForStartOfFile(Id), {}})
                .first->second;
  return {F, Offset + (At.AfterToken
                           ? Lexer::MeasureTokenLength(Loc, SM, T.preprocessor().getLangOpts())
                           : 0)};
}

void Edits::add(File &Into, Key Identity, Edit New) {
  const auto [Found, IsNew] = Into.All.try_emplace(std::move(Identity), New);
  Edit &Old = Found->second;
  if (IsNew || Old.Text == New.Text || Old.Rank > New.Rank)
    return;
  if (Old.Rank < New.Rank)
    std::tie(Old.Text, Old.Rank) = std::tie(New.Text, New.Rank);
  else
    Report.report(New.Owner, Diag::MacroConflict);
}

void Edits::insert(const Insertion &New) {
  const auto [Into, Offset] = resolve(New.At);
  // As offsets in the frame, so that they are the same for each expansion and each inclusion.
  const auto Identify = [&](Index I) {
    SourceLocation Loc = T.loc(I);
    while (Loc.isMacroID() && SM.getFileID(Loc) != SM.getFileID(New.At.Loc))
      Loc = New.At.inMacroBody() ? SM.getImmediateExpansionRange(Loc).getBegin()
                                 : SM.getImmediateMacroCallerLoc(Loc);
    return I == None ? 0 : SM.getDecomposedSpellingLoc(Loc).second;
  };
  const bool Follows = New.Part == Role::Trailing || New.Part == Role::Closing;
  const bool IsBracket = New.Part == Role::Closing || New.Part == Role::Opening;
  // After a span, the innermost comes first; before one, the outermost.
  long Nesting = -static_cast<long>(Follows ? New.Beside.Begin : New.Beside.End);
  // What only a later expansion of a macro asks for goes with what the first one asked for.
  const Key Neighbours{Offset, static_cast<int>(New.Part), Identify(New.Beside.Begin), 0, ""};
  if (const auto Other = Into.All.lower_bound(Neighbours);
      Other != Into.All.end() && std::get<0>(Other->first) == Offset &&
      std::get<1>(Other->first) == std::get<1>(Neighbours) &&
      std::get<2>(Other->first) == std::get<2>(Neighbours) &&
      (New.At.inMacroBody() || New.At.InArgument) && Follows)
    Nesting = std::get<1>(Other->second.Order);
  add(Into,
      {Offset, static_cast<int>(New.Part), Identify(New.Beside.Begin), Identify(New.Owner),
       New.Purpose.str()},
      {0,
       New.Text,
       New.At.takesDirectives(),
       false,
       {Follows ? 0 : 1, Nesting, IsBracket == Follows ? 1 : 0, Count++},
       New.Owner,
       New.Rank});
}

void Edits::replace(const Extent &Old, std::string Text, Index Owner) {
  const auto [Into, Offset] = resolve(Old.Begin);
  const int Rank = Text.empty() ? 0 : 1;
  add(Into, {Offset, -1, 0, 0, ""},
      {resolve(Old.End).second - Offset,
       std::move(Text),
       Old.Begin.takesDirectives(),
       Old.Begin.inMacroBody(),
       {ReplacementSide, 0, 0, Count++},
       Owner,
       Rank});
}

void Edits::blank(SourceLocation Begin, unsigned Length) {
  const auto [Into, Offset] = resolve({Begin, false, false});
  add(Into, {Offset, -1, 0, 0, ""},
      {Length, "", true, false, {ReplacementSide, 0, 0, Count++}, None, 0});
}

std::string Edits::lineDirective(SourceLocation Loc) const {
  const PresumedLoc Presumed = SM.getPresumedLoc(Loc);
  return "\n#line " + std::to_string(Presumed.getLine()) + "\n" +
         std::string(Presumed.getColumn() - 1, ' ');
}

std::string Edits::appearAt(const Place &At, SourceLocation Origin) const {
  return Style == Layout::KeepColumns && At.takesDirectives() &&
                 SM.getFileID(Origin) == SM.getFileID(At.Loc)
             ? lineDirective(Origin)
             : "";
}

std::string Edits::rewrite(const File &F) {
  std::vector<std::pair<unsigned, const Edit *>> Sorted;
  Sorted.reserve(F.All.size());
  for (const auto &[Identity, Change] : F.All)
    Sorted.emplace_back(std::get<0>(Identity), &Change);
  llvm::sort(Sorted, [](const auto &A, const auto &B) {
    return std::tie(A.first, A.second->Order) < std::tie(B.first, B.second->Order);
  });

  const StringRef Old = SM.getBufferData(SM.getFileID(F.Start));
  std::string New;
  unsigned Copied = 0;
  for (const auto &[Offset, Change] : Sorted) {
    if (Offset < Copied) {
      Report.report(Change->Owner, Diag::CannotPlace);
      continue;
    }
    New += Old.slice(Copied, Offset);
    Copied = Offset + Change->Length;
    std::string Rest = blanked(Old.slice(Offset, Copied), Change->InDefinition);
    if (Change->Text.empty()) {
      New += Rest;
    } else if (Style == Layout::KeepColumns && Change->TakesDirectives) {
      const auto At = [&](unsigned Where) {
        return lineDirective(F.Start.getLocWithOffset(static_cast<int>(Where)));
      };
      New += At(Offset) + Change->Text + At(Copied);
    } else {
      // Raw strings may hold line breaks of their own.
      for (size_t Extra = StringRef(Change->Text).count('\n'); Extra > 0; --Extra)
        Rest.erase(0, Rest.find('\n') + 1);
      llvm::erase(Rest, ' ');
      New += (New.empty() || llvm::isSpace(New.back()) ? "" : " ") + Change->Text + Rest;
    }
  }
  return New += Old.substr(Copied);
}

std::vector<InstrumentedFile> Edits::apply() {
  std::vector<InstrumentedFile> Result;
  Result.reserve(Files.size());
  for (const auto &[Entry, F] : Files)
    Result.push_back({SM.getFileEntryRefForID(SM.getFileID(F.Start))->getName().str(), rewrite(F)});
  // GCC would no longer know a copy of a header that is changed.
  for (const auto &[Copy, Original] : T.skippedCopies())
    if (Files.count(&Original.getFileEntry()) != 0)
      Result.push_back({Copy.getName().str(), ""});
  llvm::sort(Result, [](const auto &A, const auto &B) { return A.Path < B.Path; });
  return Result;
}

} // namespace debug_print::plugin

#include "syntax/Tokens.h"

#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/MacroArgs.h"
#include "clang/Lex/PPCallbacks.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace debug_print::plugin {

class Tokens::Listener : public PPCallbacks {
public:
  explicit Listener(Tokens &T) : T(T) {}

  void PragmaDirective(SourceLocation Loc, PragmaIntroducerKind Introducer) override {
    T.Pragmas[static_cast<Index>(T.All.size())].push_back({Loc, Introducer == PIK_HashPragma});
  }
  void If(SourceLocation Loc, SourceRange, ConditionValueKind) override { open(Loc); }
  void Ifdef(SourceLocation Loc, const Token &, const MacroDefinition &) override { open(Loc); }
  void Ifndef(SourceLocation Loc, const Token &, const MacroDefinition &) override { open(Loc); }
  void Elif(SourceLocation Loc, SourceRange, ConditionValueKind, SourceLocation) override {
    T.Conditionals.back() = T.Conditionals.back() || testsArchitecture(Loc);
  }
  void MacroDefined(const Token &Name, const MacroDirective *) override {
    if (T.Conditionals.back() && !T.PP.getSourceManager().isInSystemHeader(Name.getLocation()))
      T.ArchitectureMacros.insert(Name.getIdentifierInfo()->getName());
  }
  void Endif(SourceLocation, SourceLocation) override {
    if (T.Conditionals.size() > 1)
      T.Conditionals.pop_back();
  }

  // GCC knows a header with #pragma once by its date and contents, and Clang by its inode.
  void InclusionDirective(SourceLocation, const Token &, StringRef, bool, CharSourceRange,
                          OptionalFileEntryRef File, StringRef, StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    if (!File || T.PP.isMacroDefined("__clang__") || !Included.insert(*File).second)
      return;
    SourceManager &SM = T.PP.getSourceManager();
    const auto TextOf = [&](FileEntryRef F) {
      return SM.getMemoryBufferForFileOrFake(F).getBuffer();
    };
    std::vector<FileEntryRef> &Alike =
        BySizeAndDate[{File->getSize(), File->getModificationTime()}];
    const auto Original = llvm::find_if(Alike, [&](FileEntryRef Other) {
      return T.PP.getHeaderSearchInfo().getFileInfo(Other).isPragmaOnce &&
             TextOf(Other) == TextOf(*File);
    });
    if (Original == Alike.end())
      return Alike.push_back(*File);
    T.Copies.emplace_back(*File, *Original);
    SM.overrideFileContents(*File, llvm::MemoryBuffer::getMemBuffer(""));
  }

  void MacroExpands(const Token &, const MacroDefinition &Definition, SourceRange,
                    const MacroArgs *Arguments) override {
    if (Arguments == nullptr)
      return;
    const MacroInfo &Macro = *Definition.getMacroInfo();
    for (const auto [Position, Parameter] : llvm::enumerate(Macro.params())) {
      unsigned Uses = 0;
      bool IsQuoted = false;
      bool AfterHash = false;
      for (const Token &Tok : Macro.tokens()) {
        const bool IsUse = Tok.getIdentifierInfo() == Parameter;
        Uses += IsUse ? 1 : 0;
        IsQuoted |= IsUse && AfterHash;
        AfterHash = Tok.is(tok::hash);
      }
      const Token *First = Arguments->getUnexpArgument(static_cast<unsigned>(Position));
      if ((Uses > 1 || IsQuoted) && First->isNot(tok::eof))
        noteFragile({First, MacroArgs::getArgLength(First)}, IsQuoted);
    }
  }

private:
  void noteFragile(llvm::ArrayRef<Token> Argument, bool IsQuoted) {
    const auto Written = [&](const Token &Tok) {
      return T.PP.getSourceManager().getTopMacroCallerLoc(Tok.getLocation());
    };
    const SourceRange Range(Written(Argument.front()), Written(Argument.back()));
    T.Fragile.RepeatedFirst.try_emplace(Range.getBegin(), Range);
    T.Fragile.RepeatedLast.try_emplace(Range.getEnd(), Range);
    if (IsQuoted)
      for (const Token &Tok : Argument)
        T.Fragile.Quoted.try_emplace(Written(Tok), Range);
  }

  bool testsArchitecture(SourceLocation Loc) const {
    const auto [File, Offset] = T.PP.getSourceManager().getDecomposedLoc(Loc);
    const StringRef Line =
        T.PP.getSourceManager().getBufferData(File).drop_front(Offset).split('\n').first;
    llvm::SmallVector<StringRef> Words;
    llvm::SplitString(Line, Words, " \t\r()!&|<>=+");
    return Line.contains("__CUDA_ARCH") ||
           llvm::any_of(Words, [&](StringRef Word) { return T.ArchitectureMacros.contains(Word); });
  }

  void open(SourceLocation Loc) {
    T.Conditionals.push_back(T.Conditionals.back() || testsArchitecture(Loc));
  }

  Tokens &T;
  llvm::DenseSet<const FileEntry *> Included;
  std::map<std::pair<off_t, time_t>, std::vector<FileEntryRef>> BySizeAndDate;
};

Tokens::Tokens(Preprocessor &PP) : PP(PP), Conditionals{false} {
  PP.addPPCallbacks(std::make_unique<Listener>(*this));
  PP.IgnorePragmas();
  PP.EnterMainSourceFile();

  // A semicolon before the first token and the end of file after the last stop every scan.
  Token Tok;
  Tok.startToken();
  Tok.setKind(tok::semi);
  All.push_back({Tok, None, None, false});
  Index Open = None;
  while (Tok.isNot(tok::eof)) {
    PP.Lex(Tok);
    if (Tok.isAnnotation())
      continue;
    const auto I = static_cast<Index>(All.size());
    All.push_back({Tok, I, Open, Conditionals.back()});
    if (opens(I)) {
      Open = I;
    } else if (closes(I) && Open != None) {
      All[Open].Match = I;
      All[I].Match = Open;
      All[I].Parent = Open = All[Open].Parent;
    }
  }
  for (; Open != None; Open = All[Open].Parent)
    All[Open].Match = end();
}

StringRef Tokens::word(Index I) const {
  const IdentifierInfo *Name = at(I).Token.getIdentifierInfo();
  return Name != nullptr ? Name->getName() : "";
}

Index Tokens::find(Span S, tok::TokenKind Kind) const {
  for (Index I = S.Begin; I < S.End; I = next(I))
    if (is(I, Kind))
      return I;
  return None;
}

llvm::ArrayRef<Index> Tokens::occurrences(StringRef Word, Span Within) const {
  if (Positions.empty())
    for (Index I = 1; I < end(); ++I)
      if (const IdentifierInfo *Name = All[I].Token.getIdentifierInfo())
        Positions[Name].push_back(I);
  const auto Found = Positions.find(PP.getIdentifierInfo(Word));
  if (Found == Positions.end() || Within.empty())
    return {};
  const llvm::ArrayRef<Index> Everywhere = Found->second;
  return {llvm::lower_bound(Everywhere, Within.Begin), llvm::lower_bound(Everywhere, Within.End)};
}

bool Tokens::dependsOnArchitecture(Index I) const {
  const SourceManager &SM = PP.getSourceManager();
  for (SourceLocation Loc = loc(I); Loc.isMacroID(); Loc = SM.getImmediateMacroCallerLoc(Loc))
    if (const StringRef Macro = PP.getImmediateMacroName(Loc); ArchitectureMacros.contains(Macro) ||
                                                               Macro.starts_with("NV_IF_") ||
                                                               Macro == "NV_DISPATCH_TARGET")
      return true;
  return at(I).UnderArchitectureTest;
}

bool Tokens::isInSystemHeader(Index I) const {
  const SourceManager &SM = PP.getSourceManager();
  return SM.isInSystemHeader(SM.getExpansionLoc(loc(I)));
}

std::string Tokens::spelling(Span S) const {
  std::string Text;
  for (Index I = S.Begin; I < S.End; ++I) {
    const Token &Tok = at(I).Token;
    // Two tokens from different macros may be adjacent without being one.
    const bool WouldFuse =
        I != S.Begin && (word(I).empty() == word(I - 1).empty()) && !opens(I) && !closes(I) &&
        !opens(I - 1) && !closes(I - 1) &&
        loc(I - 1).getLocWithOffset(static_cast<int>(at(I - 1).Token.getLength())) != loc(I) &&
        !is(I, tok::comma);
    if (I != S.Begin && (Tok.hasLeadingSpace() || Tok.isAtStartOfLine() || WouldFuse))
      Text += ' ';
    Text += PP.getSpelling(Tok);
  }
  return Text;
}

llvm::ArrayRef<Pragma> Tokens::pragmasBefore(Index I) const {
  const auto Found = Pragmas.find(I);
  return Found == Pragmas.end() ? llvm::ArrayRef<Pragma>() : llvm::ArrayRef(Found->second);
}

std::vector<Index> Tokens::afterPragmas(Span Within) const {
  std::vector<Index> Found;
  for (auto P = Pragmas.lower_bound(Within.Begin); P != Pragmas.end() && P->first < Within.End; ++P)
    Found.push_back(P->first);
  return Found;
}

} // namespace debug_print::plugin

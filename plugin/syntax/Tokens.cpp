#include "syntax/Tokens.h"

#include "clang/Lex/MacroArgs.h"
#include "clang/Lex/PPCallbacks.h"
#include "clang/Lex/Preprocessor.h"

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
  void Endif(SourceLocation, SourceLocation) override {
    if (T.Conditionals.size() > 1)
      T.Conditionals.pop_back();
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

  void open(SourceLocation Loc) {
    const auto [File, Offset] = T.PP.getSourceManager().getDecomposedLoc(Loc);
    const StringRef Line =
        T.PP.getSourceManager().getBufferData(File).drop_front(Offset).split('\n').first;
    T.Conditionals.push_back(T.Conditionals.back() || Line.contains("__CUDA_ARCH"));
  }

  Tokens &T;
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

} // namespace debug_print::plugin

#include "analysis/Search.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/DependencyDirectivesScanner.h"
#include "clang/Lex/Preprocessor.h"

#include <map>

using namespace clang;

namespace debug_print::plugin {
namespace {

namespace scan = dependency_directives_scan;

// Searches each file as it is entered, and reduces it to its directives.
class Scanner : public DependencyDirectivesGetter {
public:
  Scanner(SourceManager &SM, bool &Found) : SM(SM), Found(Found) {}

  std::unique_ptr<DependencyDirectivesGetter> cloneFor(FileManager &) override {
    return std::make_unique<Scanner>(SM, Found);
  }

  std::optional<ArrayRef<scan::Directive>> operator()(FileEntryRef File) override {
    const auto [Entry, IsNew] = Files.try_emplace(&File.getFileEntry());
    Scanned &Result = Entry->second;
    if (IsNew) {
      const StringRef Text = SM.getMemoryBufferForFileOrFake(File).getBuffer();
      Found = Found || Text.contains("debug_print") ||
              scanSourceForDependencyDirectives(Text, Result.Tokens, Result.Directives);
    }
    return Found ? std::nullopt : std::optional<ArrayRef<scan::Directive>>(Result.Directives);
  }

private:
  struct Scanned {
    SmallVector<scan::Token, 0> Tokens;
    SmallVector<scan::Directive, 0> Directives;
  };

  SourceManager &SM;
  bool &Found; // also if a file is too odd to be scanned
  std::map<const FileEntry *, Scanned> Files;
};

} // namespace

void SearchAction::ExecuteAction() {
  Preprocessor &PP = getCompilerInstance().getPreprocessor();
  Found = StringRef(PP.getPredefines()).contains("debug_print");
  Scanner Directives(PP.getSourceManager(), Found);
  PP.setDependencyDirectivesGetter(Directives);
  PP.IgnorePragmas();
  PP.EnterMainSourceFile();
  Token Tok;
  Tok.startToken();
  while (!Found && Tok.isNot(tok::eof))
    PP.Lex(Tok);
}

} // namespace debug_print::plugin

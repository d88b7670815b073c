#include "emit/Names.h"

#include "syntax/Syntax.h"

#include "clang/Basic/CharInfo.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace debug_print::plugin {
namespace {

constexpr StringRef Prefix = "debug_print_word_";
constexpr StringRef NestedNamespace = "debug_print_library::debug_print";

bool isInWord(char C) { return clang::isAsciiIdentifierContinue(static_cast<unsigned char>(C)); }

} // namespace

Names::Names(const Tokens &T, bool IncludesHeader)
    : T(T),
      IsNamespaceTaken(!IncludesHeader && llvm::any_of(T.occurrences("debug_print"), [&](Index I) {
        return !isInAttribute(T, I);
      })) {}

// Ours are the words that are qualified by debug_print_detail, and the members of a watch.
std::string Names::respelt(StringRef Text) {
  std::string Result;
  bool IsOurs = false;
  while (!Text.empty()) {
    const StringRef Word = Text.take_while(isInWord);
    StringRef Rest = Text.drop_front(std::max<size_t>(Word.size(), 1));
    if (IsOurs && T.preprocessor().getIdentifierInfo(Word)->hadMacroDefinition()) {
      Taken.insert(Word.str());
      Result += Prefix;
    }
    if (Word == "DEBUG_PRINT_WATCH")
      Rest = Rest.split(')').second;
    if (Word == "DEBUG_PRINT_WATCH" || Word.starts_with("debug_print_watch_"))
      IsOurs = Rest.consume_front(".template ") || Rest.consume_front(".");
    else
      IsOurs = (IsOurs || Word == "debug_print_detail") && Rest.consume_front("::");
    Result += Text.drop_back(Rest.size());
    Text = Rest;
  }
  return Result;
}

void Names::protect(std::vector<InstrumentedFile> &Files) {
  for (InstrumentedFile &File : Files)
    File.Text = respelt(File.Text);
}

std::string Names::adapt(const std::string &Code) const {
  std::string Before;
  std::string After;
  const auto Define = [&](StringRef Name, const llvm::Twine &Spelling) {
    Before += formatv("#pragma push_macro(\"{0}\")\n#undef {0}\n#define {0} {1}\n", Name, Spelling);
    After += formatv("#undef {0}\n#pragma pop_macro(\"{0}\")\n", Name);
  };
  for (const std::string &Word : Taken)
    Define(Word, Prefix + Word);
  if (IsNamespaceTaken)
    Define("debug_print", NestedNamespace);
  return Before + Code + After;
}

std::string Names::detailNamespace() const {
  return (IsNamespaceTaken ? NestedNamespace : "debug_print").str() + "::detail";
}

} // namespace debug_print::plugin

// The text of --add: WHERE:NAME [ATTRIBUTES]. It needs nothing of Clang, so the launcher reads it too.
#ifndef DEBUG_PRINT_PLUGIN_ADD_PATTERN_H
#define DEBUG_PRINT_PLUGIN_ADD_PATTERN_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace debug_print::plugin {

constexpr const char *AddVariable = "DEBUG_PRINT_ADD";
// Clang hands the plugin what follows its name.
constexpr llvm::StringLiteral PluginName = "DebugPrint";
constexpr llvm::StringLiteral PluginArgumentFlag = "-fplugin-arg-DebugPrint-";
constexpr llvm::StringLiteral AddArgument = "add=";
constexpr llvm::StringLiteral ListArgument = "list";
// As a pattern's NAME, it stands for the waits.
constexpr llvm::StringLiteral WaitsName = "@waits";

// GLOB, FILE:LINE or FILE:FUNCTION
struct Where {
  std::string Glob; // on a function's name or a file's
  unsigned Line = 0;
  std::string Function;

  bool namesFile() const { return Line != 0 || !Function.empty(); }
};

struct Pattern {
  std::string Text;
  Where Place;
  std::string Name;
  bool IsExpression = false;           // rather than a name or a glob
  std::string Title;                   // a string literal, or empty
  std::vector<std::string> Attributes; // each as in "at(write)"

  bool isWildcard() const;
  bool marksWaits() const { return Name == WaitsName; }
  // Such sites are not annotations, but the light ones of add/Sweep.h.
  bool sweeps() const { return isWildcard() && Title.empty() && Attributes.empty(); }
};

bool matchesGlob(const std::string &Glob, llvm::StringRef Text);

// Each error's message has three lines: the problem, the text, and a caret under the place.
llvm::Expected<Where> parseWhere(llvm::StringRef Text);
llvm::Expected<Pattern> parsePattern(llvm::StringRef Text);

// Patterns between semicolons or line breaks. @FILE stands for those in a file.
llvm::Expected<std::vector<Pattern>> parsePatternList(llvm::StringRef List, bool ReadsFiles = true);

} // namespace debug_print::plugin

#endif

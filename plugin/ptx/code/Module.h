// A PTX module as its top-level statements. Instructions stay text.
#ifndef DEBUG_PRINT_PLUGIN_PTX_CODE_MODULE_H
#define DEBUG_PRINT_PLUGIN_PTX_CODE_MODULE_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <string>
#include <vector>

namespace debug_print::plugin::ptx {

using llvm::StringRef;

struct Statement {
  enum Kinds { Kernel, Function, Variable, Section, Other } Kind = Other;
  std::string Name;
  std::string Head; // all of it, unless it has a body
  std::string Body; // within the braces
  bool HasBody = false;
  std::string Tuning; // directives that follow the head of a definition, but of no prototype

  bool isExported() const;
  std::string text() const;
  std::string prototype() const;
};

struct Module {
  Module() = default;
  explicit Module(StringRef Text);

  // A function's definition if it has one, or else the first declaration.
  const Statement *find(StringRef Name) const;
  // The .version, .target and .address_size directives.
  std::string heading() const;
  // "sm_90a", for one.
  std::string target() const;
  std::string text() const;

  std::vector<Statement> Statements;
  std::map<unsigned, std::string> Files; // by their numbers in .loc

private:
  llvm::StringMap<size_t> Index;
};

// A use of a name in code or in an initializer.
struct Use {
  StringRef Name; // a register's includes the %
  bool IsCalled;
};

void forEachUse(StringRef Text, llvm::function_ref<void(const Use &)> Visit);

std::vector<std::string> namesIn(StringRef Text);

// `Rename` gives a use's new name, or nothing to keep it.
std::string renamed(StringRef Text, llvm::function_ref<std::string(const Use &)> Rename);
std::string renamed(StringRef Text, StringRef From, StringRef To);

// The text with each character of its comments and strings replaced by a space.
std::string withoutComments(StringRef Text);

} // namespace debug_print::plugin::ptx

#endif

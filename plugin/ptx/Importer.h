// Brings code of the traced module, and all that it uses, into another module.
#ifndef DEBUG_PRINT_PLUGIN_PTX_IMPORTER_H
#define DEBUG_PRINT_PLUGIN_PTX_IMPORTER_H

#include "ptx/code/Module.h"

#include <set>

namespace debug_print::plugin::ptx {

// Whether the compiler made the name up, so that it may mean another thing in another module.
bool isGenerated(StringRef Name);

// A function that is called gets a copy, since each compilation may have specialised it for its own
// callers. Variables, and functions whose address is taken, keep their identity.
class Importer {
public:
  Importer(const Module &From, const Module &Into, bool InlinesOwnCalls);

  // The body as it must be written in the other module.
  std::string adapt(StringRef Body);

  // Gives each copy of a function the directives that `Tuning` has for its name in the traced module.
  void tune(llvm::function_ref<std::string(StringRef)> Tuning);

  // Declares and defines what the bodies need. It follows the other module's own statements.
  std::string imports() const;

  // debug_print's own functions that the user's code calls, leaves aside.
  const std::set<std::string> &entryPoints() const { return EntryPoints; }

  // The variables that the other module lacked.
  std::vector<StringRef> newVariables() const;

private:
  std::string withNewNames(StringRef Text);
  std::string import(const Statement &S, bool IsCalled);

  const Module &From;
  const Module &Into;
  bool InlinesOwnCalls;
  unsigned FileOffset;
  bool IsInOwnFunction = false;
  std::set<std::string> EntryPoints;
  // In the order of the traced module, where a variable follows those in its initializer.
  std::map<std::pair<const Statement *, bool>, Statement> Imported;
};

} // namespace debug_print::plugin::ptx

#endif

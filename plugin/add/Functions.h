// The functions that a translation unit defines, and which of them a WHERE selects.
#ifndef DEBUG_PRINT_PLUGIN_ADD_FUNCTIONS_H
#define DEBUG_PRINT_PLUGIN_ADD_FUNCTIONS_H

#include "add/Pattern.h"
#include "syntax/Tokens.h"

namespace debug_print::plugin {

// Its lambdas and local classes are part of it.
struct Function {
  std::string Name; // with its namespaces and classes
  StringRef File;
  Index Parameters;
  Index Body;
  bool IsInLibrary; // in a system header, or in the CUDA toolkit
};

// Those that injected code can stand in: not ours, and not ahead of the preamble.
std::vector<Function> findFunctions(const Tokens &T);

// Where in a file the user would look for a token.
unsigned lineOf(const Tokens &T, Index I);

// A glob is tried on each tail of a path or of a qualified name. One that starts with a wildcard
// selects nothing in a library. A line selects the function that holds it.
bool selects(const Where &Place, const Tokens &T, const Function &F);

// What to say of a WHERE that selects nothing, with the nearest names of functions or files.
std::string whyNoFunction(const Where &Place, llvm::ArrayRef<Function> All);

// As "; nearest: 'a', 'b'", or empty.
std::string nearestNames(StringRef Typed, llvm::ArrayRef<StringRef> Known);

void reportMiss(const Tokens &T, const Pattern &P, StringRef Why);

} // namespace debug_print::plugin

#endif

// What functions may do with their arguments, judged by every declaration of their name.
#ifndef DEBUG_PRINT_PLUGIN_ANALYSIS_CALLEES_H
#define DEBUG_PRINT_PLUGIN_ANALYSIS_CALLEES_H

#include "syntax/Declarations.h"

#include "llvm/ADT/StringMap.h"

namespace debug_print::plugin {

// From harmless to not. A view can be written through a reference to const.
enum class Passing { ReadOnly, ConstReference, Copied, Mutable };

// Whether the method only tells a size or the like, in any tensor type.
bool isObserver(StringRef Method);

// Whether a function of this name frees what it is given.
bool frees(StringRef Function);

class Callees {
public:
  explicit Callees(const Tokens &T) : T(T) {}

  Passing passingOf(StringRef Function, size_t Position);
  bool isConstMethod(StringRef Method);
  bool isFunction(StringRef Name) { return !declarationsOf(Name).empty(); }

private:
  // The parentheses of the parameter lists.
  const std::vector<Index> &declarationsOf(StringRef Name);

  const Tokens &T;
  llvm::StringMap<std::vector<Index>> Known;
};

} // namespace debug_print::plugin

#endif

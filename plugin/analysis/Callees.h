// What functions may do with their arguments, judged by every declaration of their name.
#ifndef DEBUG_PRINT_PLUGIN_ANALYSIS_CALLEES_H
#define DEBUG_PRINT_PLUGIN_ANALYSIS_CALLEES_H

#include "analysis/Paths.h"
#include "syntax/Declarations.h"

#include "llvm/ADT/StringMap.h"

namespace debug_print::plugin {

// From harmless to not. A view can be written through a reference to const.
enum class Passing { ReadOnly, ConstReference, Copied, Mutable };

// Whether a call frees what it is given, from no to yes.
enum class Fate {
  Kept,
  Unknown,
  Named,  // it has no body here, and a name such as pool_free
  Likely, // its body may free the argument
  Freed,  // it is one of the language's, the C library's or CUDA's
};

// Whether tensor types use this name for a method that only tells a size or the like.
bool isObserver(StringRef Method);

class Callees {
public:
  explicit Callees(const Tokens &T) : T(T) {}

  Passing passingOf(Index Callee, size_t Position);
  bool takesReference(Index Callee, size_t Position);
  Fate fateOf(const Argument &Given, int Depth = 0);
  bool isConstMethod(StringRef Method);
  bool isFunction(StringRef Name) { return !declarationsOf(Name).empty(); }
  bool isConstexpr(StringRef Name);

  // Whether the callee is std::move or std::forward, or a function like them.
  bool castsToRvalue(Index Callee);

  // Whether the program has a function of its own by this name.
  bool isUsersOwn(StringRef Name, bool MayBeMember);

  // Whether a class that the specifiers name, or one in the file of `Method`, has that method but no const one.
  bool mayChangeObject(Index Method, Span Specifiers);

  // The parentheses of the parameter lists.
  const std::vector<Index> &declarationsOf(StringRef Name);

private:
  Fate fateInBody(Index Parameters, size_t Position, int Depth);

  const Tokens &T;
  llvm::StringMap<std::vector<Index>> Known;
  std::map<std::pair<Index, size_t>, Fate> Fates; // by parameter list and position
};

} // namespace debug_print::plugin

#endif

// What a scope's asynchronous instructions do with a variable: fill it, or use it as an mbarrier.
#ifndef DEBUG_PRINT_PLUGIN_ANALYSIS_FILLS_H
#define DEBUG_PRINT_PLUGIN_ANALYSIS_FILLS_H

#include "analysis/Addresses.h"
#include "analysis/Waits.h"

#include <set>

namespace debug_print::plugin {

// What is known of the variable once a wait is over.
struct Arrival {
  bool IsAwaited = false;  // the wait is on the barrier of one of its copies
  bool IsComplete = false; // and no copy is in flight: to it, or else to its stage
  Span Stage = {};         // the subscript of the one element that has arrived
};

class Fills {
public:
  Fills(const Tokens &T, Instructions &Code, const Declarator &Variable, Span Scope);

  // Whether TMA, or any other copy that completes on an mbarrier, writes the variable.
  bool exist(llvm::ArrayRef<Wait> Waits) const;

  Arrival after(const Wait &W) const;

private:
  struct Fill {
    Address Destination; // unknown, if it is a view that was made from the variable
    Address Barrier;
    bool IsBulk;
  };

  const Tokens &T;
  std::vector<Fill> All;
};

// The Address::Key of the variable, or of each part of it, that its scope uses as an mbarrier.
std::set<std::string> barriersIn(const Tokens &T, Instructions &Code, const Local &Variable);

// Not in host code; nor a number in a register, though that may hold an address there.
bool mayBeInSharedMemory(const Tokens &T, const Declarator &D);

} // namespace debug_print::plugin

#endif

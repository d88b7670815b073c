// What a scope's asynchronous instructions do with a variable: fill it, or use it as an mbarrier.
#ifndef DEBUG_PRINT_PLUGIN_ANALYSIS_FILLS_H
#define DEBUG_PRINT_PLUGIN_ANALYSIS_FILLS_H

#include "analysis/Addresses.h"
#include "analysis/Waits.h"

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

// Whether the scope hands the variable, or the part of it with this Address::Key, to an instruction as
// its mbarrier.
bool isUsedAsBarrier(const Tokens &T, Instructions &Code, const Local &Variable, StringRef Key);

} // namespace debug_print::plugin

#endif

// Decides the limit on registers of each kernel and function that holds sites.
#ifndef DEBUG_PRINT_PLUGIN_PTX_LIMITS_H
#define DEBUG_PRINT_PLUGIN_PTX_LIMITS_H

#include "ptx/Twins.h"
#include "ptx/code/Module.h"
#include "ptxas/Assembly.h"

namespace debug_print::plugin::ptx {

// Of the kernels that dump parameters.
constexpr unsigned RegistersForAnyBlock = 64;

class Limits {
public:
  Limits(const Module &Plain, const Module &Traced, const Build &How);

  // In relocatable code, a function is compiled with no regard to its callers' limits, and only since
  // PTX 8.8 can it have one of its own. Before that, the sender must be inlined.
  bool allowCalls() const { return !How.IsRelocatable || LimitsFunctions; }

  // Whether the sites leave a kernel its registers, with those of its callees.
  bool canHold(StringRef Kernel) const { return allowCalls() || callsOnlySender(Kernel); }

  // `Early` assembles all of the plain module. If it is still at work, and few kernels matter, only
  // those are measured.
  void measure(llvm::ArrayRef<const Statement *> Kernels, bool HasSitesInPlace,
               std::optional<Assembly> &Early);

  bool has(StringRef Kernel) const { return OfKernels.contains(Kernel); }

  // With a call after each statement, the plain kernel's registers would leave spills in every loop.
  void relaxForSweep(StringRef Kernel);

  // The head of either version of a kernel, with the limit.
  std::string headOf(const Statement &Kernel) const;

  // Holds a function that keeps its symbol to what it needs in the plain build. Returns its directive.
  std::string holdInPlace(StringRef Function);

  // Where there is no such directive: what ptxas must hold all the module's functions to, for the sake
  // of this one's callers.
  unsigned flagForFunctions(StringRef Function) const;

  // The directive for a copy of a traced function. Ask once all in place are held.
  std::string directiveOfCopy(StringRef Function) const;

private:
  bool needsLimit(const Statement &Kernel, bool HasSitesInPlace) const;
  bool callsOnlySender(StringRef Kernel) const;
  std::optional<unsigned> used(StringRef Name) const;
  std::optional<unsigned> ownLimit(StringRef Name) const;
  unsigned highestOwnLimit() const;
  void holdCopy(StringRef Function, unsigned Registers);
  void holdCallees(StringRef Body, unsigned Registers);

  const Module &Plain;
  const Module &Traced;
  const Build &How;
  bool LimitsFunctions;
  RegisterCounts Counts;
  RegisterCounts OfKernels;
  RegisterCounts OfCopies;
};

} // namespace debug_print::plugin::ptx

#endif

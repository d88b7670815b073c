#include "ptx/Limits.h"

#include "ptx/Leaves.h"
#include "ptx/Registers.h"
#include "ptx/code/Bodies.h"
#include "ptx/code/CallTree.h"

#include "debug_print/detail/abi/module_table.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace debug_print::plugin::ptx {
namespace {

// Blocks cannot wait for each other without one of these, so otherwise fewer may run at once.
bool mayWaitForOtherBlocks(const Statement &Kernel, const Module &Within) {
  const CallTree From(Kernel.Body, Within);
  const auto Orders = [](StringRef Body) {
    return llvm::any_of(std::array{"atom.", "membar", "fence.sc", "fence.acq", "fence.rel",
                                   "fence.gpu", "fence.sys", ".volatile", ".acquire", ".relaxed",
                                   ".mmio", ".cv.", "ld.cg.", "ld.global.cg."},
                        [&](StringRef Word) { return Body.contains(Word); });
  };
  return From.CallsIndirectly || Orders(Kernel.Body) ||
         llvm::any_of(From.Callees.keys(),
                      [&](StringRef Name) { return Orders(Within.find(Name)->Body); });
}

// The operands of a wgmma cannot be spilled, and the program's own limit stands.
bool takesOwnLimit(const Statement &Code) {
  return !needsLeaves(Code.Body) && directiveOf(Code.Head, ".local_maxnreg").empty();
}

} // namespace

Limits::Limits(const Module &Plain, const Module &Traced, const Build &How)
    : Plain(Plain), Traced(Traced), How(How),
      LimitsFunctions(How.IsRelocatable && hasOwnLimits(Traced)) {}

void Limits::measure(llvm::ArrayRef<const Statement *> Kernels, bool HasSitesInPlace,
                     std::optional<Assembly> &Early) {
  std::vector<std::string> Limited;
  for (const Statement *Kernel : Kernels)
    if (needsLimit(*Kernel, HasSitesInPlace))
      Limited.push_back(Kernel->Name);
  if (Limited.empty() && !(How.IsRelocatable && HasSitesInPlace))
    return;
  const bool Few = !How.IsRelocatable && 2 * Limited.size() < Kernels.size();
  if (!Early || (Few && !Early->hasEnded()))
    Early.emplace(Plain.text(), Plain.target(), How.Assembler,
                  Few ? Limited : std::vector<std::string>());
  Counts = Early->registers();
  for (const std::string &Name : Limited) {
    OfKernels[Name] = limitOfTwin(*Plain.find(Name), used(Name),
                                  mayWaitForOtherBlocks(*Plain.find(Name), Plain), Plain.target());
    if (const std::optional<unsigned> Own = ownLimit(Name)) {
      const StringRef Body = Traced.find(Name)->Body;
      holdCallees(Body, *Own);
      if (Body.contains(DEBUG_PRINT_AT_BODY))
        holdCallees(cutAt(Body, DEBUG_PRINT_AT_BODY), std::min(*Own, RegistersForAnyBlock));
    }
  }
}

void Limits::relaxForSweep(StringRef Kernel) {
  const Statement &Own = *Plain.find(Kernel);
  if (has(Kernel) && !How.IsRelocatable && !mayWaitForOtherBlocks(Own, Plain))
    OfKernels[Kernel] = std::max(OfKernels[Kernel], limitForLargestBlock(Own.Head));
}

std::string Limits::headOf(const Statement &Kernel) const {
  if (!has(Kernel.Name))
    return Kernel.Head;
  if (!How.IsRelocatable || callsOnlySender(Kernel.Name))
    return withRegisterLimit(Kernel.Head, OfKernels.lookup(Kernel.Name));
  // The linker would refuse the other kind, were it below a callee's needs.
  const std::optional<unsigned> Own = ownLimit(Kernel.Name);
  return Kernel.Head + (Own && takesOwnLimit(Kernel) ? ownLimitOf(*Own) : "");
}

std::string Limits::holdInPlace(StringRef Function) {
  const std::optional<unsigned> Own = ownLimit(Function);
  if (!Own)
    return "";
  holdCopy(Function, *Own);
  holdCallees(Traced.find(Function)->Body, *Own);
  return *Own <= highestOwnLimit() && takesOwnLimit(*Traced.find(Function)) ? ownLimitOf(*Own) : "";
}

unsigned Limits::flagForFunctions(StringRef Function) const {
  return std::min<unsigned>(
      llvm::alignTo(std::max(used(Function).value_or(0), RegistersUnderAnyFlags), 8),
      MostPerThread);
}

std::string Limits::directiveOfCopy(StringRef Function) const {
  if (LimitsFunctions && isOwnFunction(Function))
    return ownLimitOf(FewestRegisters);
  return OfCopies.contains(Function) && takesOwnLimit(*Traced.find(Function))
             ? ownLimitOf(OfCopies.lookup(Function))
             : "";
}

// With setmaxnreg, the bounds fix the count.
bool Limits::needsLimit(const Statement &Kernel, bool HasSitesInPlace) const {
  const CallTree From(Kernel.Body, Traced);
  return (From.HasSites || (From.CallsIndirectly && HasSitesInPlace)) &&
         !StringRef(Kernel.Body).contains("setmaxnreg.") && canHold(Kernel.Name);
}

bool Limits::callsOnlySender(StringRef Kernel) const {
  const CallTree From(Traced.find(Kernel)->Body, Traced);
  return !From.CallsIndirectly && llvm::all_of(From.Callees.keys(), [&](StringRef Name) {
    return isOwnFunction(Name) || (isSystemCall(Name) && !Traced.find(Name)->HasBody);
  });
}

// With the callees that it has in the plain module.
std::optional<unsigned> Limits::used(StringRef Name) const {
  if (!Counts.contains(Name))
    return std::nullopt;
  unsigned Most = std::max(Counts.lookup(Name), FewestRegisters);
  const CallTree From(Plain.find(Name)->Body, Plain);
  for (const StringRef Callee : From.Callees.keys())
    Most = std::max(Most, Counts.lookup(Callee));
  return Most;
}

std::optional<unsigned> Limits::ownLimit(StringRef Name) const {
  return LimitsFunctions ? used(Name) : std::nullopt;
}

// A function's limit overrides -maxrregcount, and then no kernel can call it.
unsigned Limits::highestOwnLimit() const { return How.HeedsFlags ? ~0U : RegistersUnderAnyFlags; }

void Limits::holdCopy(StringRef Function, unsigned Registers) {
  unsigned &Limit = OfCopies.try_emplace(Function, highestOwnLimit()).first->second;
  Limit = std::min(Limit, Registers);
}

void Limits::holdCallees(StringRef Body, unsigned Registers) {
  const CallTree From(Body, Traced);
  for (const StringRef Callee : From.Callees.keys())
    holdCopy(Callee, Registers);
}

} // namespace debug_print::plugin::ptx

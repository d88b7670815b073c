// CUDA sizes a kernel's stack by itself, except under recursion. There, the sites need more of it
// than the program has asked for.
#ifndef DEBUG_PRINT_PLUGIN_PTX_STACK_H
#define DEBUG_PRINT_PLUGIN_PTX_STACK_H

#include "ptx/code/CallTree.h"

#include "debug_print/detail/abi/module_table.h"
#include "llvm/ADT/ArrayRef.h"

namespace debug_print::plugin::ptx {

class Stacks {
public:
  // `Addressed` are the functions that a pointer may lead to.
  Stacks(const Module &Traced, const Module &Plain, const llvm::StringSet<> &Addressed)
      : Traced(Traced), Plain(Plain), Addressed(Addressed) {}

  // For a traced kernel with this body.
  detail::stack_growth ofKernel(StringRef Body, const CallTree &From);

  // For other files' kernels, which may call these functions of the traced module.
  detail::stack_growth ofExported(llvm::ArrayRef<StringRef> Functions);

  // For files whose functions are not known.
  static detail::stack_growth ofAny();

private:
  detail::stack_growth ofCallees(llvm::StringSet<> Callees, bool CallsIndirectly);
  unsigned depthOfSender(StringRef Step);

  const Module &Traced;
  const Module &Plain;
  const llvm::StringSet<> &Addressed;
  llvm::StringMap<unsigned> Depths;
};

} // namespace debug_print::plugin::ptx

#endif

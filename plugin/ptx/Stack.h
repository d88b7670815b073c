// CUDA sizes a kernel's stack by itself, except under recursion. There, the sites need more of it
// than the program has asked for.
#ifndef DEBUG_PRINT_PLUGIN_PTX_STACK_H
#define DEBUG_PRINT_PLUGIN_PTX_STACK_H

#include "ptx/CallTree.h"

#include "debug_print/detail/abi/module_table.h"

namespace debug_print::plugin::ptx {

// For a traced kernel with this body. `Addressed` are the functions that a pointer may lead to.
detail::stack_growth stackGrowth(StringRef Body, const llvm::StringSet<> &Addressed,
                                 const Module &Traced, const Module &Plain);

} // namespace debug_print::plugin::ptx

#endif

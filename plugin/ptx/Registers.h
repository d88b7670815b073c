// Holds traced code to the registers that leave a kernel's occupancy as it is in the plain build.
// Whatever could be launched, or counted on to run side by side, then still can.
#ifndef DEBUG_PRINT_PLUGIN_PTX_REGISTERS_H
#define DEBUG_PRINT_PLUGIN_PTX_REGISTERS_H

#include "ptx/Module.h"

#include "llvm/ADT/ArrayRef.h"

namespace debug_print::plugin::ptx {

// Assembles these kernels of the plain module to learn their limits. `Assembler` is ptxas and its
// flags. A kernel that cannot be assembled gets the most that a block of 1024 threads may have.
llvm::StringMap<unsigned> registerLimits(const Module &Plain, llvm::ArrayRef<std::string> Kernels,
                                         llvm::ArrayRef<std::string> Assembler);

// A kernel's head with this limit, unless it has a lower one.
std::string withRegisterLimit(StringRef Head, unsigned Limit);

// The numbers that follow a directive in a kernel's head; none if it lacks that directive.
std::vector<unsigned> directiveOf(StringRef Head, StringRef Directive);

} // namespace debug_print::plugin::ptx

#endif

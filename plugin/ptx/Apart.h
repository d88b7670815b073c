// Takes twins and probes out of a joined module, into one of their own.
//
// ptxas gives each kernel a copy of the functions that it calls, and so compiles the sender again and
// again. The option that stops it would also change the plain code.
#ifndef DEBUG_PRINT_PLUGIN_PTX_APART_H
#define DEBUG_PRINT_PLUGIN_PTX_APART_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace debug_print::plugin::ptx {

// The rest of the module, with the other one's machine code after the last entry of its table. Nothing if too few
// kernels can do without the program's variables and functions, or if `Assemble` returns nothing.
std::optional<std::string>
withTwinsApart(llvm::StringRef Joined, llvm::function_ref<std::string(llvm::StringRef)> Assemble);

} // namespace debug_print::plugin::ptx

#endif

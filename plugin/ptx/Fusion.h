// Puts the plain and the traced version of a function or a kernel under one symbol.
#ifndef DEBUG_PRINT_PLUGIN_PTX_FUSION_H
#define DEBUG_PRINT_PLUGIN_PTX_FUSION_H

#include "ptx/code/Module.h"

#include "llvm/ADT/ArrayRef.h"

#include <optional>

namespace debug_print::plugin::ptx {

// A body that starts with `Choice`, which either goes on to `Plain` or branches to $L__traced.
std::string eitherOf(StringRef Choice, StringRef Plain, StringRef Traced);

// A body that runs `Traced` once the runtime has bound the module, and `Plain` until then.
std::string fused(StringRef Plain, StringRef Traced);

// For a function whose registers no directive can limit: a comment to follow its plain body, which offers
// `Fused` to a ptxas that holds all functions to `Registers`. Even a branch could raise the plain count.
std::string withheld(StringRef Fused, unsigned Registers);

struct Restored {
  std::string Code;
  unsigned Registers;
};

// Nothing if the module has no such sites to be had.
std::optional<Restored> withSitesRestored(StringRef Joined);

// Code for a function's body that hands its arguments to its namesake, and returns the result. There
// is none if the arguments are variable, or if their copies would make the frame larger.
std::optional<std::string> forwardingCall(const Statement &Function);

// The body with its local memory taken from the stack as it starts, and not as its function does.
std::string withLateFrame(StringRef Body);

// A function's shared memory is declared in its body, so its copy has its own. Code that holds both
// versions would need twice as much. This declares such variables once, for all that `Roots` call.
std::string withSharedVariablesMerged(StringRef Joined, llvm::ArrayRef<StringRef> Roots);

} // namespace debug_print::plugin::ptx

#endif

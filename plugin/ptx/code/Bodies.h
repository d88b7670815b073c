// Changes to the body of one PTX function.
#ifndef DEBUG_PRINT_PLUGIN_PTX_BODIES_H
#define DEBUG_PRINT_PLUGIN_PTX_BODIES_H

#include "ptx/Module.h"

#include "llvm/ADT/ArrayRef.h"

#include <optional>

namespace debug_print::plugin::ptx {

struct Block {
  std::string Label;
  std::string Text;
  bool FallsThrough = true;
};

// Labels within braces belong to inline assembly or to a call, and stay inside their block. A block
// ends the thread at a comment `Place`.
std::vector<Block> splitAtLabels(StringRef Body, StringRef Place = "");

// The blocks' numbers, by their labels.
llvm::StringMap<size_t> numbersOf(llvm::ArrayRef<Block> Blocks);

// Ends the thread at each comment `Place`, and drops the code that can then not be reached.
std::string cutAt(StringRef Body, StringRef Place);

// For each register, its value if a constant is all that is ever put in it, and else zero.
llvm::StringMap<uint64_t> constantsIn(StringRef Body);

// Whether the body has neither a loop nor a call.
bool runsStraightThrough(StringRef Body);

bool isOwnFunction(StringRef Name);

// Replaces each call of one of debug_print's own functions by that function's body.
std::string withOwnCallsInlined(StringRef Body, const Module &Functions);

// Code for a function's body that hands its arguments to its namesake, and returns the result. There
// is none for a function with variable or large arguments.
std::optional<std::string> forwardingCall(const Statement &Function);

// A body that starts with `Choice`, which either goes on to `Plain` or branches to $L__traced.
std::string eitherOf(StringRef Choice, StringRef Plain, StringRef Traced);

// A body that runs `Traced` once the runtime has bound the module, and `Plain` until then.
std::string fused(StringRef Plain, StringRef Traced);

// The body with its local memory taken from the stack as it starts, and not as its function does.
std::string withLateFrame(StringRef Body);

// Keeps each instruction's line, with its file renumbered, and drops what refers to debug sections.
std::string withBareLines(StringRef Body, unsigned FileOffset);

std::string replaced(StringRef Text, StringRef From, StringRef To);

} // namespace debug_print::plugin::ptx

#endif

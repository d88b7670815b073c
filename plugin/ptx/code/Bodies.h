// Changes to the body of one PTX function.
#ifndef DEBUG_PRINT_PLUGIN_PTX_CODE_BODIES_H
#define DEBUG_PRINT_PLUGIN_PTX_CODE_BODIES_H

#include "ptx/code/Module.h"

#include "llvm/ADT/ArrayRef.h"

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

// Whether the driver has the function. It calls none of the program's, and adds no registers to a kernel.
bool isSystemCall(StringRef Name);

// Replaces each call of one of debug_print's own functions by that function's body.
std::string withOwnCallsInlined(StringRef Body, const Module &Functions);

// Keeps each instruction's line, with its file renumbered, and drops what refers to debug sections.
std::string withBareLines(StringRef Body, unsigned FileOffset);

std::string replaced(StringRef Text, StringRef From, StringRef To);

} // namespace debug_print::plugin::ptx

#endif

// Lets a kernel with wgmma or setmaxnreg call the sender.
//
// An ordinary call serialises a wgmma pipeline, and makes ptxas ignore setmaxnreg. It does neither
// if ptxas can allocate the callee's registers together with the kernel's. For that the callee must
// be a *leaf*: it calls nothing of ours, nobody has its address, and all its calls run with the
// same number of registers.
//
// No document promises that, and some releases of ptxas fail on some such kernels. So the PTX has the
// leaves inlined, and the body with calls only as a comment, to be tried where ptxas is known.
#ifndef DEBUG_PRINT_PLUGIN_PTX_LEAVES_H
#define DEBUG_PRINT_PLUGIN_PTX_LEAVES_H

#include "ptx/code/Module.h"

#include "llvm/ADT/ArrayRef.h"

#include <optional>

namespace debug_print::plugin::ptx {

bool needsLeaves(StringRef Body);

bool isLeaf(StringRef Name);

// The module's text, in which those kernels call leaves in place of debug_print's own functions.
std::string withLeaves(const Module &Traced);

// A comment that offers another body for the kernel that it stands in.
std::string offerOf(StringRef Body);

// Gives `Assemble` the module with the bodies that are on offer, until it returns messages that do not
// blame their calls. It returns nothing where ptxas fails. The result is the module that served.
std::optional<std::string>
tryOffers(StringRef Joined, llvm::function_ref<std::optional<std::string>(StringRef)> Assemble);

// For a build that will assemble the result again: the module with calls, if that saves more time than
// it takes to try `Assembler`, which is ptxas and its flags. Else `Joined`.
std::string withOffersTried(StringRef Joined, llvm::ArrayRef<std::string> Assembler);

} // namespace debug_print::plugin::ptx

#endif

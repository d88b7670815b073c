// Lets a kernel with wgmma or setmaxnreg call the sender.
//
// An ordinary call serialises a wgmma pipeline, and makes ptxas ignore setmaxnreg. It does neither
// if ptxas can allocate the callee's registers together with the kernel's. For that the callee must
// be a *leaf*: it calls nothing of ours, nobody has its address, and all its calls run with the
// same number of registers.
//
// No document promises that, and some releases of ptxas fail on some such kernels. So the PTX has the
// leaves inlined, and the body with calls only as a comment, for the launcher to try first.
#ifndef DEBUG_PRINT_PLUGIN_PTX_LEAVES_H
#define DEBUG_PRINT_PLUGIN_PTX_LEAVES_H

#include "ptx/Module.h"

namespace debug_print::plugin::ptx {

bool needsLeaves(StringRef Body);

bool isLeaf(StringRef Name);

// The module's text, in which those kernels call leaves in place of debug_print's own functions.
std::string withLeaves(const Module &Traced);

// A comment that offers another body for the kernel that it stands in.
std::string offerOf(StringRef Body);

bool hasOffers(StringRef Joined);

// The module with each body that is on offer. ptxas fails most often on calls where setmaxnreg has
// taken registers away; `InlinesWhenShort` leaves those out.
std::string withOffersTaken(StringRef Joined, bool InlinesWhenShort);

} // namespace debug_print::plugin::ptx

#endif

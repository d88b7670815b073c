// Lets the blocks of a traced launch that cannot dump run the plain code.
#ifndef DEBUG_PRINT_PLUGIN_PTX_BYPASS_H
#define DEBUG_PRINT_PLUGIN_PTX_BYPASS_H

#include "ptx/code/CallTree.h"

#include <optional>
#include <set>

namespace debug_print::plugin::ptx {

// Those of all the sites that a body can reach. Nothing if a site has no election, or if the compiler
// has not made one's key a constant.
std::optional<std::set<uint64_t>> electionsOf(StringRef Body, const CallTree &From,
                                              const Module &Within);

// A body that runs `Plain` in a block that has lost all the elections before it starts, and else
// `Traced`. It is just `Traced` if the two would not share their shared memory.
std::string withBypass(StringRef Plain, StringRef Traced, const std::set<uint64_t> &Elections);

} // namespace debug_print::plugin::ptx

#endif

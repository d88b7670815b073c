// The PTX of each step by which a warp keeps its trail and its block's ledger up to date. Only findTrail
// loads from memory that is not constant, and no step waits for another thread.
#ifndef DEBUG_PRINT_PLUGIN_PTX_CRUMBCODE_H
#define DEBUG_PRINT_PLUGIN_PTX_CRUMBCODE_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace debug_print::plugin::ptx::crumb_code {

using llvm::StringRef;

// A body starts with findTrail, then in a kernel `begin`, and then TrailFound.
std::string findTrail(bool HasLedger, bool HasClusters);
std::string begin(unsigned Places);
constexpr const char *TrailFound = "$L__trail_found: }\n";

// A guard is a predicate, perhaps negated, or empty.
std::string end(StringRef Guard);

// The values are 64-bit operands. If there is a second, each has 32 bits of the trail.
std::string arrive(unsigned Place, StringRef First, StringRef Second);
std::string pass(unsigned Place);

// Follows an instruction on the mbarrier that `Address` finds, with some of the effects below.
std::string onBarrier(StringRef Address, StringRef Guard, StringRef Effect, bool HasClusters);
std::string poll(StringRef Answer, StringRef Parity);
std::string init(StringRef Count);
std::string countArrivals(StringRef Count); // empty for one
std::string expect(StringRef Bytes);

} // namespace debug_print::plugin::ptx::crumb_code

#endif

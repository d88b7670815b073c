// What leaves a kernel's occupancy as it is in the plain build, and the directives that hold code to
// that. Whatever could be launched, or counted on to run side by side, then still can.
#ifndef DEBUG_PRINT_PLUGIN_PTX_REGISTERS_H
#define DEBUG_PRINT_PLUGIN_PTX_REGISTERS_H

#include "ptx/code/Module.h"

#include <optional>

namespace debug_print::plugin::ptx {

constexpr unsigned MostPerThread = 255;
// ptxas can be held to no fewer.
constexpr unsigned FewestRegisters = 24;
// No card has a use for a lower -maxrregcount.
constexpr unsigned RegistersUnderAnyFlags = 32;

// Where the plain kernel's count is not known, it is the most that the largest block may have. A kernel
// that `MayWait` for another leaves that one all its room.
unsigned limitOfTwin(const Statement &Plain, std::optional<unsigned> Used, bool MayWait,
                     StringRef Target);

// The most that a block of the largest size that the kernel allows may have.
unsigned limitForLargestBlock(StringRef Head);

// A kernel's head with this limit, unless it has a lower one.
std::string withRegisterLimit(StringRef Head, unsigned Limit);

// Whether the module's PTX has the directive that limits one function, and asks nothing of its callees.
bool hasOwnLimits(const Module &Within);
std::string ownLimitOf(unsigned Registers);

// What ptxas's flags allow.
struct FlaggedLimits {
  unsigned OfAll = ~0U;
  unsigned OfFunctions = ~0U;
};

// Lowers the limits that these functions have written, which would override the flags.
std::string withLimitsAtMost(StringRef Joined, FlaggedLimits Most);

// The numbers that follow a directive in a kernel's head; none if it lacks that directive.
std::vector<unsigned> directiveOf(StringRef Head, StringRef Directive);

} // namespace debug_print::plugin::ptx

#endif

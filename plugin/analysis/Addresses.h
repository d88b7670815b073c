// What an operand points at, under the casts and the locals that lead an address to an instruction.
#ifndef DEBUG_PRINT_PLUGIN_ANALYSIS_ADDRESSES_H
#define DEBUG_PRINT_PLUGIN_ANALYSIS_ADDRESSES_H

#include "syntax/Declarations.h"

namespace debug_print::plugin {

struct Address {
  Span Path;               // such as smem.full[stage]; empty if it is not known
  Span Subscript;          // the first, or what is added to a pointer
  std::string Key;         // the path without that subscript
  bool IsRecalled = false; // from a local's initializer, so the subscript may have changed since

  Index root() const { return Path.empty() ? None : Path.Begin; }
};

// Locals are followed to what they were set to, but not the one that is declared at `Stop`.
Address addressOf(const Tokens &T, Span Operand, Index Stop = None);

// Whether the address starts from the local or the parameter that is declared at `Name`.
bool startsFrom(const Tokens &T, const Address &A, Index Name);

// The tokens' spellings, with nothing between them.
std::string textOf(const Tokens &T, Span S);

} // namespace debug_print::plugin

#endif

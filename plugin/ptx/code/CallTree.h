// What code can come to through its direct calls.
#ifndef DEBUG_PRINT_PLUGIN_PTX_CODE_CALLTREE_H
#define DEBUG_PRINT_PLUGIN_PTX_CODE_CALLTREE_H

#include "ptx/code/Module.h"

#include "llvm/ADT/StringSet.h"

#include <set>

namespace debug_print::plugin::ptx {

struct CallTree {
  CallTree(StringRef Body, const Module &Within);

  bool HasSites = false;
  bool ChecksViews = false;
  bool SweepsFloats = false;
  bool CallsIndirectly = false;
  llvm::StringSet<> Callees;
  std::set<uint64_t> Sites; // their ids
};

// The kernels and functions whose address is taken anywhere in the module.
llvm::StringSet<> addressesTaken(const Module &M);

// The numbers that follow each comment `Place`.
std::set<uint64_t> numbersAt(StringRef Body, StringRef Place);

} // namespace debug_print::plugin::ptx

#endif

// Joins the two compilations of a file's device code. The plain one keeps every symbol. Each kernel
// that can reach a site gains a traced twin, and kernels for its tensor parameters.
#ifndef DEBUG_PRINT_PLUGIN_PTX_TWINS_H
#define DEBUG_PRINT_PLUGIN_PTX_TWINS_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace debug_print::plugin::ptx {

struct Build {
  bool IsRelocatable;
  std::vector<std::string> Assembler; // ptxas and its flags; empty if there is none
};

std::string addTwins(llvm::StringRef Plain, llvm::StringRef Traced, const Build &How);

} // namespace debug_print::plugin::ptx

#endif

// Joins the two compilations of a file's device code. The plain one keeps every symbol. Each kernel
// that can reach a site gains a traced twin, and kernels for its tensor parameters.
#ifndef DEBUG_PRINT_PLUGIN_PTX_TWINS_H
#define DEBUG_PRINT_PLUGIN_PTX_TWINS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace debug_print::plugin::ptx {

struct Build {
  bool IsRelocatable;
  std::vector<std::string> Assembler; // ptxas and its flags; empty if there is none
  bool MeasuresEarly = true;          // while the traced compilation runs
  bool HeedsFlags = true; // `Assembler` has the real run's -maxrregcount, or a stand-in will see it
  bool IsExtensible = false; // by -ewp: a whole program, which nvlink still sees
};

// `AwaitTraced` gives the other compilation's text, or nothing if that has failed; so does this then.
std::optional<std::string> addTwins(llvm::StringRef Plain,
                                    llvm::function_ref<std::optional<std::string>()> AwaitTraced,
                                    const Build &How);

} // namespace debug_print::plugin::ptx

#endif

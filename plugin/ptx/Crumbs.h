// Puts in the code by which warps leave breadcrumbs; see detail/abi/flight.h. The source marks the sites
// and the waits. What is done to mbarriers is read from the instructions, however deep in a library.
#ifndef DEBUG_PRINT_PLUGIN_PTX_CRUMBS_H
#define DEBUG_PRINT_PLUGIN_PTX_CRUMBS_H

#include "ptx/code/CallTree.h"

#include "debug_print/detail/abi/flight.h"

namespace debug_print::plugin::ptx {

// Each by the words that mark it, so that the copies in an unrolled loop are one.
struct CrumbPlaces {
  std::map<std::string, unsigned> Numbers;
  std::vector<detail::listed_place> Listed;
  std::vector<std::string> Texts;
};

struct CrumbedKernel {
  std::string Body;
  std::string Places; // for the table
  unsigned Flags = 0; // kernel_flags
};

class Crumbs {
public:
  // Changes the module's functions, unless other files' kernels may call them.
  Crumbs(Module &Traced, bool IsRelocatable);

  CrumbedKernel kernel(StringRef Body, const CallTree &From) const;

private:
  const Module &Traced;
  bool HasWaits;
  bool HasClusters;
  CrumbPlaces OfFunctions; // they come first in each kernel's list
};

} // namespace debug_print::plugin::ptx

#endif

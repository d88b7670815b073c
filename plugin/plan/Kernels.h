// Tells the runtime which kernels can reach an annotation, so that it leaves the others alone.
#ifndef DEBUG_PRINT_PLUGIN_PLAN_KERNELS_H
#define DEBUG_PRINT_PLUGIN_PLAN_KERNELS_H

#include "emit/Writer.h"

namespace debug_print::plugin {

// The markers of detail/device/thread_dump.h. `Anywhere` says that dumps may occur outside annotations.
std::string markKernels(const Unit &U, llvm::ArrayRef<Index> Annotations, bool Anywhere);

} // namespace debug_print::plugin

#endif

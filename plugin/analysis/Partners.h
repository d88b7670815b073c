// Finds block barriers that other warps may meet at another place, as a specialised kernel's do.
#ifndef DEBUG_PRINT_PLUGIN_ANALYSIS_PARTNERS_H
#define DEBUG_PRINT_PLUGIN_ANALYSIS_PARTNERS_H

#include "analysis/Barriers.h"

namespace debug_print::plugin {

// Whether some warps may meet this barrier with one of their own that is not among `Found`, in another
// branch of the function or of a caller. One more barrier here would then have no partner.
bool mayBeMetElsewhere(const Tokens &T, Instructions &Code, const Barrier &B,
                       llvm::ArrayRef<Barrier> Found);

} // namespace debug_print::plugin

#endif

// Gives a traced body back the FMAs that its dumps cost it.
#ifndef DEBUG_PRINT_PLUGIN_PTX_CONTRACTION_H
#define DEBUG_PRINT_PLUGIN_PTX_CONTRACTION_H

#include "ptx/code/Module.h"

namespace debug_print::plugin::ptx {

// The compilers contract a product that only sums use, within a basic block. A dump of it is another
// use, and ends the block. This contracts such a product, and leaves the rounded one to the dump.
// `Plain` is the same function without its sites, or null.
std::string withDumpedProductsContracted(StringRef Body, const Statement *Plain);

} // namespace debug_print::plugin::ptx

#endif

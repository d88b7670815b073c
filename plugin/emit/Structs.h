// Tells the injected templates the names of structs' fields, which C++ cannot find out by itself.
#ifndef DEBUG_PRINT_PLUGIN_EMIT_STRUCTS_H
#define DEBUG_PRINT_PLUGIN_EMIT_STRUCTS_H

#include "syntax/Tokens.h"

namespace debug_print::plugin {

// Specializations of detail::struct_fields, for the structs outside system headers, and for those
// inside that user code or the files around `Annotations` name. They name no struct themselves, so
// they can precede them all.
std::string describeStructs(const Tokens &T, llvm::ArrayRef<Index> Annotations,
                            const llvm::StringSet<> &BarrierFields);

} // namespace debug_print::plugin

#endif

// Runs the instrumenter outside a compiler.
#ifndef DEBUG_PRINT_TOOLS_COMPILE_ANALYSIS_H
#define DEBUG_PRINT_TOOLS_COMPILE_ANALYSIS_H

#include "Instrumenter.h"
#include "commands.h"

namespace debug_print::tools {

// `clang_flags` name one input and one pass. Diagnostics go to stderr.
plugin::Instrumentation analyse(const arguments& clang_flags,
                                plugin::Layout layout = plugin::Layout::SameLine);

} // namespace debug_print::tools

#endif

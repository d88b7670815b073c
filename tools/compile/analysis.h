// Runs the instrumenter outside a compiler. It needs Clang's libraries, so it is a module that is
// loaded on demand: the other commands start quickly, and work where there is no Clang.
#ifndef DEBUG_PRINT_TOOLS_COMPILE_ANALYSIS_H
#define DEBUG_PRINT_TOOLS_COMPILE_ANALYSIS_H

#include "Instrumenter.h"
#include "base/commands.h"

namespace debug_print::tools {

// Null on failure. analyse() calls this too, and reports that.
void* load_analysis();

// `clang_flags` name one input and one pass. Diagnostics go to stderr.
plugin::Instrumentation analyse(const arguments& clang_flags,
                                plugin::Layout layout = plugin::Layout::SameLine);

// The module's entry point.
extern "C" __attribute__((visibility("default"))) void
debug_print_analyse(const arguments& clang_command, const std::string& include_dir,
                    plugin::Layout layout, plugin::Instrumentation& result);

} // namespace debug_print::tools

#endif

// Has a second Clang compile the device code with its sites, while this one compiles it without.
#ifndef DEBUG_PRINT_PLUGIN_TRACED_PASS_H
#define DEBUG_PRINT_PLUGIN_TRACED_PASS_H

#include "Instrumenter.h"

#include <optional>

namespace clang {
class CompilerInstance;
} // namespace clang

namespace debug_print::plugin {

// Whether the compilation makes the device's real code, as opposed to checking or showing it.
bool isPlainPass(const clang::CompilerInstance &CI);

// Starts the other compilation. Its twins join this one's PTX once that is written.
void startTracedPass(clang::CompilerInstance &CI, const Instrumentation &Edits);

// In the other compilation, which thus needs no analysis of its own.
std::optional<Instrumentation> editsOfPlainPass(const clang::CompilerInstance &CI);

} // namespace debug_print::plugin

#endif

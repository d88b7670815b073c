// Keeps Clang's back end from reordering a kernel's arithmetic around the branches that sites add.
#ifndef DEBUG_PRINT_PLUGIN_PIN_ARITHMETIC_H
#define DEBUG_PRINT_PLUGIN_PIN_ARITHMETIC_H

namespace clang {
class CodeGenOptions;
} // namespace clang

namespace debug_print::plugin {

void pinArithmetic(clang::CodeGenOptions &Options);

} // namespace debug_print::plugin

#endif

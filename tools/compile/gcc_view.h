// Makes Clang's preprocessor see a source as GCC does.
#ifndef DEBUG_PRINT_TOOLS_COMPILE_GCC_VIEW_H
#define DEBUG_PRINT_TOOLS_COMPILE_GCC_VIEW_H

#include "command_line/gcc_command.h"

#include <optional>

namespace debug_print::tools {

// Flags for analyse() that give it the command's macros, search path and language, and none of
// Clang's own. Empty if the compiler rejects the command's flags; throws if they were misread.
std::optional<arguments> flags_to_see_as(const gcc_command& command);

} // namespace debug_print::tools

#endif

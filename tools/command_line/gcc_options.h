// The spellings of GCC's options, which Clang's driver shares.
#ifndef DEBUG_PRINT_TOOLS_COMMAND_LINE_GCC_OPTIONS_H
#define DEBUG_PRINT_TOOLS_COMMAND_LINE_GCC_OPTIONS_H

#include "base/commands.h"

#include <optional>

namespace debug_print::tools {

// An option under its short name, or with no name an input.
struct gcc_option {
  std::string name;
  std::optional<std::string> value;
};

// Expands response files. What -Wp and -Xpreprocessor hand on comes last, as it does for GCC: as the
// driver's own option where the launcher must know of it, and without those for dependency files.
// Each word for the linker is the value of an -Xlinker.
std::vector<gcc_option> read_gcc_options(const arguments& args);

} // namespace debug_print::tools

#endif

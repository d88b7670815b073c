// --add and DEBUG_PRINT_ADD. The launcher's stages hand the list to each other in that variable.
#ifndef DEBUG_PRINT_TOOLS_COMMAND_LINE_ADDED_SITES_H
#define DEBUG_PRINT_TOOLS_COMMAND_LINE_ADDED_SITES_H

#include "base/commands.h"

namespace debug_print::tools {

// Moves each leading --add and --add-waits into the variable, and returns the other arguments.
arguments take_added_sites(const arguments& args);

// The patterns, one a line, with those of files read in. Throws if one is malformed.
std::string added_sites();

// The same as Clang's flags.
arguments added_site_flags();

} // namespace debug_print::tools

#endif

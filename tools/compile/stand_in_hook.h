// The contract between the launcher and the library that it preloads into nvcc's programs.
//
// nvcc has no option or variable that chooses another cicc: its profile overrides them all.
#ifndef DEBUG_PRINT_TOOLS_COMPILE_STAND_IN_HOOK_H
#define DEBUG_PRINT_TOOLS_COMPILE_STAND_IN_HOOK_H

namespace debug_print::tools {

// Holds the program that runs in the place of cicc and of ptxas, with their command lines.
constexpr const char* stand_in_variable = "_DEBUG_PRINT_STAND_IN";

} // namespace debug_print::tools

#endif

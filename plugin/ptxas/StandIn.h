// The contract between the launcher and the library that it preloads into a compiler's programs.
//
// nvcc has no option or variable that chooses another cicc: its profile overrides them all.
#ifndef DEBUG_PRINT_PLUGIN_PTXAS_STANDIN_H
#define DEBUG_PRINT_PLUGIN_PTXAS_STANDIN_H

namespace debug_print::plugin::ptx {

// Holds the program that runs in the place of cicc and of ptxas, with their command lines.
constexpr const char *StandInVariable = "_DEBUG_PRINT_STAND_IN";

} // namespace debug_print::plugin::ptx

#endif

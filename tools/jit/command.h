// debug-print nvrtc: compiles a program for the runtime's stand-in for NVRTC. The job comes on stdin,
// and the product goes to stdout. As under nvcc, the device code is compiled twice, and joined.
#ifndef DEBUG_PRINT_TOOLS_JIT_COMMAND_H
#define DEBUG_PRINT_TOOLS_JIT_COMMAND_H

#include "base/commands.h"

namespace debug_print::tools {

int run_nvrtc(const arguments& args);

} // namespace debug_print::tools

#endif

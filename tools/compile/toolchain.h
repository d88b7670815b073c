// Finds the compilers and the CUDA toolkit, and gives the flags that debug_print needs of them.
#ifndef DEBUG_PRINT_TOOLS_COMPILE_TOOLCHAIN_H
#define DEBUG_PRINT_TOOLS_COMPILE_TOOLCHAIN_H

#include "base/commands.h"

#include <optional>

namespace debug_print::tools {

// The Clang that the plugin was built for.
std::string matching_clang();

struct cuda_toolkit {
  std::string root;
  std::string include_dir;
  std::string library_dir;
};

// At `root` if one is given, else by CUDA_HOME or CUDA_PATH, by nvcc, or in /usr/local/cuda.
std::optional<cuda_toolkit> find_toolkit(std::optional<std::string> root = std::nullopt);

// Whether Clang would compile something in this command as CUDA.
bool compiles_cuda(const arguments& args);

// What Clang needs to compile CUDA and cannot find by itself. Empty if the command has no CUDA.
arguments clang_cuda_flags(const arguments& args);

// For the linker itself, after the program's own objects and ahead of the CUDA runtime.
arguments runtime_linker_flags();

// Runs a -static link, which cannot have the runtime, and says so if the program needs it.
int link_statically(const arguments& command);

} // namespace debug_print::tools

#endif

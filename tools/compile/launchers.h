// The ways in which debug-print stands in front of a compiler.
#ifndef DEBUG_PRINT_TOOLS_COMPILE_LAUNCHERS_H
#define DEBUG_PRINT_TOOLS_COMPILE_LAUNCHERS_H

#include "base/commands.h"

#include <optional>

namespace debug_print::tools {

// `debug-print COMPILER ARGS`. Empty if `compiler` is not the name or path of one.
std::optional<int> run_compiler(const std::string& compiler, const arguments& args);

// For the links to this program that stand in for a compiler. Empty if `name` is not one of them.
std::optional<int> run_as_link(const std::string& name, const arguments& args);

int run_gcc(const std::string& compiler, const arguments& args);
// `command` is that program's own.
int run_cicc(arguments command);
int run_ptxas(arguments command);
int run_nvcc(const std::string& compiler, const arguments& args);
int run_env(const arguments& args);

// Holds the command that CXX held before `debug-print env` replaced it.
constexpr const char* cxx_variable = "_DEBUG_PRINT_CXX";

// Tells the stand-in that nvcc runs which host compiler it stands for.
constexpr const char* host_compiler_variable = "_DEBUG_PRINT_HOST_COMPILER";

} // namespace debug_print::tools

#endif

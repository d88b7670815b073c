// The subcommands of debug-print. Each takes the arguments after its name, and returns the exit status.
#ifndef DEBUG_PRINT_TOOLS_BASE_COMMANDS_H
#define DEBUG_PRINT_TOOLS_BASE_COMMANDS_H

#include <string>
#include <string_view>
#include <vector>

namespace debug_print::tools {

using arguments = std::vector<std::string>;

// The exit status for bad usage and bad input.
constexpr int trouble = 2;

// Writes "debug-print: MESSAGE" on stderr, and returns `trouble`.
int fail(std::string_view message);

// The folder that holds bin, lib and include.
std::string install_prefix();

int run_clang(const std::string& compiler, const arguments& args);
int run_doctor(const arguments& args);
int run_instrument(const arguments& args);
int run_sites(const arguments& args);
int run_options(const arguments& args);
int run_read_device(const arguments& args);
int run_program(const arguments& args);

int run_show(const arguments& args);
int run_summary(const arguments& args);
int run_diff(const arguments& args);
int run_export(const arguments& args);
int run_index(const arguments& args);
int run_report(const arguments& args);

} // namespace debug_print::tools

#endif

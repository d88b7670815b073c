// debug-print: picks the subcommand.
#include "base/commands.h"
#include "command_line/added_sites.h"
#include "compile/launchers.h"
#include "core/spelling.h"
#include "jit/command.h"

#include <fmt/format.h>

#include <array>
#include <filesystem>

namespace debug_print::tools {
namespace {

struct command {
  std::string_view name;
  std::string_view usage;
  std::string_view summary;
  int (*run)(const arguments&);
  bool has_own_help = true;
};

constexpr std::array commands{
    command{"clang++", "ARGS", "run Clang with the plugin and the runtime",
            [](const arguments& args) { return run_clang("clang++", args); }},
    command{"nvcc", "ARGS", "run nvcc on instrumented sources",
            [](const arguments& args) { return *run_compiler("nvcc", args); }},
    command{"g++", "ARGS", "run GCC on instrumented sources",
            [](const arguments& args) { return *run_compiler("g++", args); }},
    command{"env", "", "print the variables that instrument a PyTorch extension", run_env, false},
    command{"instrument", "FILE [-- FLAGS]", "print the instrumented source", run_instrument,
            false},
    command{"sites", "FILE [PATTERN] [-- FLAGS]", "list the variables that --add can name",
            run_sites, false},
    command{"doctor", "", "check Clang, CUDA, nvcc and the GPU", run_doctor, false},
    command{"run", "[FLAGS] -- PROGRAM", "run a program, with the run-time options as flags",
            run_program},
    command{"options", "[--markdown]", "list the run-time options", run_options, false},
    command{"show", "TRACE...", "print a trace's records", run_show},
    command{"summary", "TRACE...", "list a trace's storage, tensors and launches", run_summary},
    command{"diff", "A B", "find where a run first differs from a run or an array", run_diff},
    command{"export", "TRACE... -o OUTPUT", "write .npy, .npz or safetensors", run_export},
    command{"index", "TRACE...", "list the records as JSON, with where their values lie",
            run_index},
    command{"report", "A [B] [-o FILE]", "write an HTML page of heat maps", run_report},
};

void print_usage(std::FILE* to) {
  fmt::print(to, "usage: debug-print [--add PATTERN]... COMMAND [ARGS]\n\n");
  for (const command& c : commands)
    fmt::print(to, "  {:<31} {}\n", fmt::format("{} {}", c.name, c.usage), c.summary);
  fmt::print(to, "\n  {:<31} {}\n", "--add 'WHERE:NAME [ATTRIBUTES]'",
             "add sites with no edit, as in 'softmax*:row_max' or '*:*'");
  fmt::print(to, "  {:<31} {}\n", "--add-waits WHERE",
             "add breadcrumbs at barriers and waits, for DEBUG_PRINT_HANG");
}

int start(const command& c, const arguments& args) {
  if (c.has_own_help || (args != arguments{"--help"} && args != arguments{"-h"}))
    return c.run(args);
  fmt::print("usage: debug-print {}{}{}\n\n  {}\n", c.name, c.usage.empty() ? "" : " ", c.usage,
             c.summary);
  return 0;
}

int dispatch(arguments all) {
  const std::string program = std::filesystem::path(all.at(0)).filename();
  if (program == "cicc")
    return run_cicc(all);
  if (program == "ptxas")
    return run_ptxas(all);
  if (const std::optional<int> status = run_as_link(program, {all.begin() + 1, all.end()}))
    return *status;
  all.erase(all.begin() + 1,
            all.end() - std::ssize(take_added_sites({all.begin() + 1, all.end()})));
  if (all.size() < 2) {
    print_usage(stderr);
    return trouble;
  }
  const std::string& name = all[1];
  if (name == "--help" || name == "-h" || name == "help") {
    print_usage(stdout);
    return 0;
  }
  if (name == "--version") {
    fmt::print("debug-print {}\n", DEBUG_PRINT_VERSION);
    return 0;
  }
  if (name == "nvrtc") // the runtime's worker, and not for users
    return run_nvrtc({all.begin() + 2, all.end()});
  if (name == "read-device") // nor is this
    return run_read_device({all.begin() + 2, all.end()});
  for (const command& c : commands)
    if (c.name == name)
      return start(c, {all.begin() + 2, all.end()});
  if (const std::optional<int> status = run_compiler(name, {all.begin() + 2, all.end()}))
    return *status;
  std::vector<std::string> known;
  known.reserve(std::size(commands));
  for (const command& c : commands)
    known.emplace_back(c.name);
  const std::string hint = runtime::did_you_mean(name, known);
  return fail(fmt::format("'{}' is not a command{}", name,
                          hint.empty() ? "; see debug-print --help" : hint));
}

} // namespace

int fail(std::string_view message) {
  fmt::print(stderr, "debug-print: {}\n", message);
  return trouble;
}

std::string install_prefix() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

} // namespace debug_print::tools

int main(int argc, char** argv) {
  try {
    return debug_print::tools::dispatch({argv, argv + argc});
  } catch (const std::exception& error) {
    return debug_print::tools::fail(error.what());
  }
}

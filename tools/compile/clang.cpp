// debug-print clang++: adds the plugin's and the runtime's flags to Clang's command line.
#include "Instrumenter.h"
#include "add/Pattern.h"
#include "command_line/added_sites.h"
#include "command_line/gcc_command.h"
#include "compile/process.h"
#include "compile/toolchain.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

namespace debug_print::tools {
namespace {

bool is_device_only(const gcc_command& parsed) {
  constexpr std::string_view flags[] = {"--cuda-device-only", "--offload-device-only"};
  return std::ranges::find_first_of(parsed.flags, flags) != parsed.flags.end();
}

// Clang has too many ways to stop short of a link, and to take a value, to list them here. It can
// print its plan, whose final steps are the lines that are not indented.
bool plans_to_link(const arguments& command) {
  const outcome plan = run_captured(command + arguments{"-ccc-print-phases"});
  return llvm::Regex("^[0-9]+: (linker|clang-linker-wrapper),", llvm::Regex::Newline)
      .match(plan.errors);
}

arguments link_flags(const arguments& args, const std::string& cuda_runtime) {
  arguments flags;
  // Clang would expand a separate @file itself.
  for (const std::string& flag : runtime_linker_flags())
    flags.push_back("--for-linker=" + flag);
  const std::optional<cuda_toolkit> toolkit = find_toolkit();
  if (toolkit && (!cuda_runtime.empty() || compiles_cuda(args)))
    flags.insert(flags.end(), {"-L" + toolkit->library_dir, "-Xlinker", "-rpath", "-Xlinker",
                               toolkit->library_dir});
  // Named again if it was named, since the wrappers that come after it are what refers to it.
  if (!cuda_runtime.empty())
    flags.insert(flags.end(), {"-Xlinker", cuda_runtime});
  else if (compiles_cuda(args))
    flags.emplace_back("-lcudart");
  return flags;
}

} // namespace

int run_clang(const std::string& compiler, const arguments& args) {
  arguments command{compiler == "clang++" ? matching_clang() : compiler,
                    "--start-no-unused-arguments",
                    "-fplugin=" + install_prefix() + "/lib/libDebugPrint.so"};
  std::ranges::copy(clang_cuda_flags(args), std::back_inserter(command));
  std::ranges::copy(added_site_flags(), std::back_inserter(command));
  unsetenv(plugin::AddVariable);
  command.emplace_back("--end-no-unused-arguments");
  std::ranges::copy(args, std::back_inserter(command));
  const gcc_command parsed = parse_gcc_command(compiler, args);
  if (is_device_only(parsed))
    setenv(plugin::DeviceOnlyVariable, "1", 1);
  if (compiles_cuda(args))
    stand_in_for_device_tools();
  if (parsed.stops_early || is_device_only(parsed) || !plans_to_link(command))
    replace_process(command);
  if (parsed.is_static)
    return link_statically(command);
  replace_process(command + link_flags(args, parsed.cuda_runtime));
}

} // namespace debug_print::tools

// debug-print clang++: adds the plugin's and the runtime's flags to Clang's command line.
#include "Instrumenter.h"
#include "compile/process.h"
#include "compile/toolchain.h"

#include <algorithm>

namespace debug_print::tools {
namespace {

bool is_device_only(const arguments& args) {
  constexpr std::string_view flags[] = {"--cuda-device-only", "--offload-device-only"};
  return std::ranges::find_first_of(args, flags) != args.end();
}

bool links(const arguments& args) {
  constexpr std::string_view earlier_stops[] = {
      "-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-r", "--version"};
  return std::ranges::find_first_of(args, earlier_stops) == args.end() && !is_device_only(args) &&
         !std::ranges::all_of(args, [](const std::string& arg) { return arg.starts_with('-'); });
}

bool names_cuda_runtime(const std::string& arg) {
  return arg.starts_with("-lcudart") || arg.find("libcudart") != std::string::npos;
}

arguments link_flags(const arguments& args) {
  arguments flags;
  // Clang would expand a separate @file itself.
  for (const std::string& flag : runtime_linker_flags())
    flags.push_back("--for-linker=" + flag);
  const auto cuda_runtime = std::ranges::find_if(args, names_cuda_runtime);
  const std::optional<cuda_toolkit> toolkit = find_toolkit();
  if (toolkit && (cuda_runtime != args.end() || compiles_cuda(args)))
    flags.insert(flags.end(), {"-L" + toolkit->library_dir, "-Xlinker", "-rpath", "-Xlinker",
                               toolkit->library_dir});
  // Named again if it was named, since the wrappers that come after it are what refers to it.
  if (cuda_runtime != args.end())
    flags.insert(flags.end(), {"-Xlinker", *cuda_runtime});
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
  command.emplace_back("--end-no-unused-arguments");
  std::ranges::copy(args, std::back_inserter(command));
  if (is_device_only(args))
    setenv(plugin::DeviceOnlyVariable, "1", 1);
  if (links(args))
    std::ranges::copy(link_flags(args), std::back_inserter(command));
  replace_process(command);
}

} // namespace debug_print::tools

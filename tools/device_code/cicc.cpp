// Stands in for cicc, the part of nvcc that turns device code into PTX. It runs cicc twice at once,
// without the sites and with them, and joins the two results.
#include "compile/launchers.h"
#include "compile/process.h"
#include "ptx/Twins.h"
#include "ptxas/Scratch.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>

#include <algorithm>
#include <list>

namespace debug_print::tools {
namespace {

using llvm::StringRef;
using plugin::ptx::ScratchFile;

// From detail/abi/config.h.
constexpr StringRef sites_off = "constexpr bool sites_are_compiled = false;";
constexpr StringRef sites_on = "constexpr bool sites_are_compiled = true; ";

// Null if the option is absent.
std::string* value_of(arguments& args, StringRef option) {
  const auto found = std::ranges::find(args, option);
  return args.end() - found >= 2 ? &found[1] : nullptr;
}

plugin::ptx::Build build_of(arguments& args) {
  plugin::ptx::Build build{llvm::is_contained(args, "--device-c"), {find_program("ptxas")}};
  build.IsExtensible = llvm::is_contained(args, "--partial-link");
  if (build.IsExtensible)
    build.Assembler.emplace_back("-ewp");
  if (build.IsRelocatable)
    build.Assembler.emplace_back("-c");
  if (llvm::is_contained(args, "-g"))
    llvm::append_values(build.Assembler, "-g", "--dont-merge-basicblocks", "--return-at-end");
  if (const std::string* most = value_of(args, "-maxreg"))
    build.Assembler.push_back("-maxrregcount=" + *most);
  return build;
}

llvm::sys::ProcessInfo start(const arguments& command, std::optional<StringRef> messages) {
  const std::vector<StringRef> words(command.begin(), command.end());
  return llvm::sys::ExecuteNoWait(command[0], words, std::nullopt,
                                  {std::nullopt, messages, messages});
}

bool succeeds(const llvm::sys::ProcessInfo& process) {
  return process.Pid != 0 && llvm::sys::Wait(process, std::nullopt).ReturnCode == 0;
}

} // namespace

int run_cicc(arguments command) {
  const auto input = std::ranges::find_if(command, [](StringRef s) { return s.ends_with(".ii"); });
  std::string text = input != command.end() ? plugin::ptx::readFile(*input) : "";
  const size_t switch_at = text.find(sites_off);
  if (switch_at == std::string::npos || value_of(command, "-o") == nullptr)
    replace_process(command);
  if (llvm::is_contained(command, "-lto") || llvm::is_contained(command, "-olto"))
    fmt::print(stderr, "debug-print: warning: kernels that are linked with -dlto print nothing; "
                       "compile annotated files without it\n");
  if (llvm::is_contained(command, "-lto") || llvm::is_contained(command, "--emit-optix-ir"))
    replace_process(command);

  // cicc knows its input by the extension, so this one needs a name.
  const std::string source = *input + ".traced.ii";
  const llvm::FileRemover remover(source);
  if (llvm::Error failure =
          plugin::ptx::writeFile(source, text.replace(switch_at, sites_off.size(), sites_on)))
    return fail(llvm::toString(std::move(failure)));
  arguments traced = command;
  traced[input - command.begin()] = source;
  if (!llvm::is_contained(traced, "-split-compile"))
    llvm::append_values(traced, "-split-compile", "2");
  std::list<ScratchFile> outputs;
  for (const char* option : {"--gen_c_file_name", "--stub_file_name", "--gen_device_file_name",
                             "-olto", "--module_id_file_name", "-o"})
    if (std::string* path = value_of(traced, option))
      // The id is an input, unless there is no pass for the host.
      *path = outputs
                  .emplace_back(
                      StringRef(*path).ends_with(".module_id") ? plugin::ptx::readFile(*path) : "")
                  .path();

  const ScratchFile messages;
  const llvm::sys::ProcessInfo with_sites = start(traced, messages.path());
  if (!succeeds(start(command, std::nullopt))) {
    succeeds(with_sites);
    return 1;
  }
  const std::string& output = *value_of(command, "-o");
  const std::optional<std::string> joined = plugin::ptx::addTwins(
      plugin::ptx::readFile(output),
      [&] { return succeeds(with_sites) ? std::optional(outputs.back().text()) : std::nullopt; },
      build_of(command));
  if (!joined) {
    fmt::print(stderr, "{}", messages.text());
    return 1;
  }
  if (llvm::Error failure = plugin::ptx::writeFile(output, *joined))
    return fail(llvm::toString(std::move(failure)));
  return 0;
}

} // namespace debug_print::tools

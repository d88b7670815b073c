#include "compile/toolchain.h"

#include "command_line/gcc_options.h"
#include "compile/process.h"

#include <fmt/format.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Program.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace debug_print::tools {
namespace {

namespace fs = std::filesystem;

std::optional<cuda_toolkit> toolkit_at(const fs::path& root) {
  // conda keeps headers and libraries only under targets/.
  for (const char* folder : {"", "targets/x86_64-linux", "targets/sbsa-linux"}) {
    const fs::path base = *folder == '\0' ? root : root / folder;
    if (fs::exists(base / "include/cuda_runtime.h"))
      return cuda_toolkit{root, base / "include",
                          base / (fs::exists(base / "lib64") ? "lib64" : "lib")};
  }
  return std::nullopt;
}

} // namespace

std::string matching_clang() {
  if (fs::exists(DEBUG_PRINT_BUILT_WITH_CLANG))
    return DEBUG_PRINT_BUILT_WITH_CLANG;
  const std::string versioned = "clang++-" + std::to_string(LLVM_VERSION_MAJOR);
  return llvm::sys::findProgramByName(versioned) ? versioned : "clang++";
}

std::optional<cuda_toolkit> find_toolkit(std::optional<std::string> root) {
  if (root)
    return toolkit_at(*root);
  std::vector<fs::path> candidates;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const char* value = std::getenv(variable))
      candidates.emplace_back(value);
  if (const llvm::ErrorOr<std::string> nvcc = llvm::sys::findProgramByName("nvcc"))
    candidates.push_back(fs::canonical(*nvcc).parent_path().parent_path());
  candidates.emplace_back("/usr/local/cuda");
  for (const fs::path& candidate : candidates)
    if (std::optional<cuda_toolkit> found = toolkit_at(candidate))
      return found;
  return std::nullopt;
}

bool compiles_cuda(const arguments& args) {
  std::string language = "none";
  for (const gcc_option& option : read_gcc_options(args)) {
    const std::string value = option.value.value_or("");
    if (option.name == "-x")
      language = value;
    else if (option.name.empty() &&
             (language == "cuda" || (language == "none" && value.ends_with(".cu"))))
      return true;
  }
  return language == "cuda";
}

arguments clang_cuda_flags(const arguments& args) {
  constexpr std::string_view path_flag = "--cuda-path=";
  std::optional<std::string> given;
  for (const std::string& arg : args)
    if (arg.starts_with(path_flag))
      given = arg.substr(path_flag.size());
  const std::optional<cuda_toolkit> toolkit = find_toolkit(given);
  if (!toolkit || !compiles_cuda(args) || std::ranges::count(args, "-nocudainc") != 0)
    return {};
  arguments flags{"-Wno-unknown-cuda-version"};
  if (!given)
    flags.push_back(std::string(path_flag) + toolkit->root);
  for (const std::string& folder : {toolkit->include_dir + "/cccl", toolkit->include_dir})
    if (fs::exists(folder))
      flags.insert(flags.end(), {"-idirafter", folder});
  return flags;
}

arguments runtime_linker_flags() {
  const std::string lib = install_prefix() + "/lib";
  return {"@" + lib + "/debug_print/wrap.txt",
          "-rpath",
          lib,
          lib + "/libdebug_print_wrap.a",
          "--push-state",
          "--as-needed",
          "-Bdynamic",
          lib + "/libdebug_print.so",
          "--pop-state"};
}

int link_statically(const arguments& command) {
  const outcome link = run_captured(command);
  fmt::print("{}", link.output);
  fmt::print(stderr, "{}", link.errors);
  if (!link.succeeded && link.errors.find("debug_print_register_v") != std::string::npos)
    fail("an annotated program needs the runtime, which is a shared library; link without -static");
  return link.succeeded ? 0 : 1;
}

} // namespace debug_print::tools

// debug-print env: the variables that make torch.utils.cpp_extension build through the launchers.
#include "add/Pattern.h"
#include "command_line/added_sites.h"
#include "compile/launchers.h"
#include "compile/process.h"
#include "compile/toolchain.h"

#include <fmt/format.h>

#include <filesystem>

namespace debug_print::tools {
namespace {

std::string for_shell(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text)
    quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + "'";
}

void print_export(std::string_view variable, std::string_view value) {
  fmt::print("export {}={}\n", variable, for_shell(value));
}

void print_prepended(const char* variable, const std::string& folder) {
  fmt::print("export {0}={1}\"${{{0}:+:${0}}}\"\n", variable, for_shell(folder));
}

// A shell command, as PyTorch and FlashInfer take it. By default, the nvcc that they would choose.
std::string nvcc_command(const char* variable) {
  std::string command = environment(variable);
  if (command.starts_with("debug-print"))
    return command;
  if (command.empty()) {
    const std::optional<cuda_toolkit> toolkit = find_toolkit();
    command = toolkit ? for_shell(toolkit->root + "/bin/nvcc") : "nvcc";
  }
  return "debug-print " + command;
}

} // namespace

int run_env(const arguments& args) {
  if (!args.empty())
    return fail("usage: eval \"$(debug-print env)\"");
  print_prepended("PATH", install_prefix() + "/bin");
  // A wheel's module is in its environment's own folder.
  if (const std::string modules = install_prefix() + "/lib/python";
      std::filesystem::exists(modules))
    print_prepended("PYTHONPATH", modules);
  print_export("PYTORCH_NVCC", nvcc_command("PYTORCH_NVCC"));
  print_export("FLASHINFER_NVCC", nvcc_command("FLASHINFER_NVCC"));
  // PyTorch runs CXX both as a program and through a shell, so it has to be one plain word.
  if (const std::string cxx = environment("CXX"); !cxx.empty() && cxx != "debug-print-g++")
    print_export(cxx_variable, cxx);
  print_export("CXX", "debug-print-g++");
  if (const std::string patterns = added_sites(); !patterns.empty())
    print_export(plugin::AddVariable, patterns);
  return 0;
}

} // namespace debug_print::tools

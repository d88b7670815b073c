// Stands in for ptxas, to assemble a module's twins apart from its plain code; see ptx/Apart.h.
#include "compile/launchers.h"
#include "compile/process.h"
#include "ptx/Apart.h"
#include "ptx/Scratch.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace debug_print::tools {
namespace {

using llvm::StringRef;

// With these, ptxas shares functions already, or more than one module is at stake.
bool rules_out_second_module(StringRef argument) {
  return llvm::is_contained({"-c", "--compile-only", "-g", "--device-debug", "-ewp",
                             "--extensible-whole-program", "-e", "--entry", "-optf",
                             "--options-file"},
                            argument.split('=').first);
}

} // namespace

int run_ptxas(arguments command) {
  const auto input = std::ranges::find_if(
      command, [](StringRef word) { return word.ends_with(".ptx") || word.ends_with(".s"); });
  const auto output = std::ranges::find_if(
      command, [](StringRef word) { return word == "-o" || word == "--output-file"; });
  if (input == command.end() || command.end() - output < 2 ||
      llvm::any_of(command, rules_out_second_module))
    replace_process(command);

  const auto assemble = [&](StringRef code) {
    const memory_file source(code);
    const memory_file image;
    arguments own = command + arguments{"--cloning=no"};
    if (llvm::none_of(command, [](StringRef word) { return word.contains("-split-compile"); }))
      own.emplace_back("--split-compile=4");
    own[input - command.begin()] = source.path();
    own[output - command.begin() + 1] = image.path();
    const outcome result = run_captured(own);
    // The module is then assembled whole, which reports a real error.
    if (!result.succeeded)
      return std::string();
    fmt::print(stderr, "{}{}", result.output, result.errors);
    return image.text();
  };
  const std::optional<std::string> rest =
      plugin::ptx::withTwinsApart(plugin::ptx::readFile(*input), assemble);
  const memory_file source(rest.value_or(""));
  if (rest)
    *input = source.path();
  replace_process(command);
}

} // namespace debug_print::tools

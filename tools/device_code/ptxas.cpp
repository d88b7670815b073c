// Stands in for ptxas, to try the forms of a module's twins that are quicker to assemble; see
// ptx/Apart.h and ptx/Leaves.h.
#include "compile/launchers.h"
#include "compile/process.h"
#include "ptx/Apart.h"
#include "ptx/Leaves.h"
#include "ptx/Scratch.h"

#include <debug_print/detail/abi/module_table.h>
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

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

// These notes tell of a serialised wgmma, with the kernel's name, or of an ignored setmaxnreg, without.
// Those that give other reasons would come with the inlined body too.
bool are_calls_to_blame(StringRef messages) {
  constexpr StringRef reasons[] = {" call", "register resources", "minimum register",
                                   "compilation units"};
  return llvm::any_of(llvm::split(messages, '\n'), [&](StringRef line) {
    return line.contains("(C75") &&
           (line.contains(detail::symbols::twin) || !line.contains("function '")) &&
           llvm::any_of(reasons, [&](StringRef reason) { return line.contains(reason); });
  });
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
  const std::string code = plugin::ptx::readFile(*input);
  const std::optional<std::string> rest = plugin::ptx::withTwinsApart(code, assemble);
  std::string tried;
  for (const bool inlines_when_short : {false, true}) {
    if (!plugin::ptx::hasOffers(code))
      break;
    const std::string with_calls =
        plugin::ptx::withOffersTaken(rest ? *rest : code, inlines_when_short);
    if (std::exchange(tried, with_calls) == with_calls)
      break;
    const memory_file source(with_calls);
    arguments own = command;
    own[input - command.begin()] = source.path();
    if (const outcome result = run_captured(own);
        result.succeeded && !are_calls_to_blame(result.output + result.errors)) {
      fmt::print(stderr, "{}{}", result.output, result.errors);
      return 0;
    }
  }
  const memory_file source(rest.value_or(""));
  if (rest)
    *input = source.path();
  replace_process(command);
}

} // namespace debug_print::tools

// Stands in for ptxas, to hold a module's sites to their registers, and to try the twins' forms that are
// quicker to assemble; see ptx/Fusion.h, ptx/Apart.h and ptx/Leaves.h.
#include "compile/launchers.h"
#include "compile/process.h"
#include "ptx/Apart.h"
#include "ptx/Fusion.h"
#include "ptx/Leaves.h"
#include "ptx/Registers.h"
#include "ptxas/Scratch.h"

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

bool limits_functions(StringRef argument) {
  return llvm::is_contained({"func-maxrregcount", "device-function-maxrregcount"},
                            argument.split('=').first.ltrim('-'));
}

std::optional<plugin::ptx::FlaggedLimits> limits_in(const arguments& command) {
  plugin::ptx::FlaggedLimits most;
  for (size_t i = 0; i < command.size(); ++i) {
    const auto [flag, joined] = StringRef(command[i]).split('=');
    const StringRef name = flag.ltrim('-');
    const StringRef value = joined.empty() && i + 1 < command.size() ? command[i + 1] : joined;
    unsigned count = value == "archmax" ? ~0U : 0; // or archmin
    llvm::to_integer(value, count);
    if (name == "maxrregcount")
      most.OfAll = count;
    else if (limits_functions(flag))
      most.OfFunctions = count;
    else if (name == "optf" || name == "options-file")
      most.OfFunctions = std::min(most.OfFunctions, plugin::ptx::RegistersUnderAnyFlags);
  }
  return std::min(most.OfAll, most.OfFunctions) != ~0U ? std::optional(most) : std::nullopt;
}

// The command's own limit on functions goes, since ptxas warns of a second.
arguments with_functions_held(const arguments& command, unsigned registers) {
  const auto most = limits_in(command).value_or(plugin::ptx::FlaggedLimits{});
  registers = std::min(registers, most.OfFunctions != ~0U ? most.OfFunctions : most.OfAll);
  arguments held;
  for (size_t i = 0; i < command.size(); ++i)
    if (!limits_functions(command[i]))
      held.push_back(command[i]);
    else if (!StringRef(command[i]).contains('='))
      ++i;
  return held + arguments{fmt::format("--device-function-maxrregcount={}",
                                      std::max(registers, plugin::ptx::FewestRegisters))};
}

} // namespace

int run_ptxas(arguments command) {
  const auto input = std::ranges::find_if(
      command, [](StringRef word) { return word.ends_with(".ptx") || word.ends_with(".s"); });
  const auto output = std::ranges::find_if(
      command, [](StringRef word) { return word == "-o" || word == "--output-file"; });
  if (input == command.end() || command.end() - output < 2)
    replace_process(command);
  std::string code = plugin::ptx::readFile(*input);
  if (const auto most = limits_in(command); most && StringRef(code).contains("debug_print")) {
    code = plugin::ptx::withLimitsAtMost(code, *most);
    *input = memory_file(code).path();
  }
  if (const auto restored = plugin::ptx::withSitesRestored(code)) {
    arguments own = command;
    own[input - command.begin()] = memory_file(restored->Code).path();
    // It fails if a function has operands that cannot be spilled. The sites then stay out.
    if (const outcome held = run_captured(with_functions_held(own, restored->Registers));
        held.succeeded) {
      fmt::print(stderr, "{}{}", held.output, held.errors);
      return 0;
    }
  }
  if (llvm::any_of(command, rules_out_second_module))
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
  const std::optional<std::string> rest = plugin::ptx::withTwinsApart(code, assemble);
  std::string messages;
  const auto try_calls = [&](StringRef with_calls) {
    const memory_file source(with_calls);
    arguments own = command;
    own[input - command.begin()] = source.path();
    const outcome result = run_captured(own);
    messages = result.output + result.errors;
    return result.succeeded ? std::optional(messages) : std::nullopt;
  };
  if (plugin::ptx::tryOffers(rest ? *rest : code, try_calls)) {
    fmt::print(stderr, "{}", messages);
    return 0;
  }
  const memory_file source(rest.value_or(""));
  if (rest)
    *input = source.path();
  replace_process(command);
}

} // namespace debug_print::tools

// debug-print run: becomes a program, with the options that its flags set in the environment.
#include "base/commands.h"
#include "compile/process.h"
#include "core/options.h"
#include "core/spelling.h"
#include "core/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <system_error>

namespace debug_print::tools {
namespace {

using runtime::option_kind;
using runtime::option_spec;

constexpr std::string_view usage = "usage: debug-print run [FLAGS] [--] PROGRAM [ARGS]";

// As a shell and env(1) give them.
constexpr int cannot_execute = 126;
constexpr int not_found = 127;

using settings = std::map<const option_spec*, std::string>;

void print_help() {
  std::string help = fmt::format(
      "{}\n\nRuns PROGRAM with each flag's DEBUG_PRINT variable set. Its exit status and signals "
      "are its own.\n\n",
      usage);
  for (const option_spec& spec : runtime::option_table()) {
    const bool is_switch = spec.kind == option_kind::on_off;
    help += fmt::format("  {}{}\n      {}\n", spec.flag(), is_switch ? "[=0|1]" : " VALUE",
                        spec.meaning);
    if (!is_switch)
      help += fmt::format("      takes {}{}{}\n", spec.allowed,
                          spec.fallback.empty() ? "" : "; the default is ", spec.fallback);
  }
  std::erase(help, '`');
  fmt::print("{}", help);
}

const option_spec& option_of(std::string_view flag) {
  std::vector<std::string> known;
  for (const option_spec& spec : runtime::option_table())
    if (known.emplace_back(spec.flag()) == flag)
      return spec;
  const std::string hint = runtime::did_you_mean(flag, known);
  throw std::runtime_error(fmt::format("{} is not a flag of run{}", flag,
                                       hint.empty() ? "; see debug-print run --help" : hint));
}

void add(settings& all, const option_spec& spec, std::string_view value) {
  const auto [entry, is_first] = all.try_emplace(&spec, value);
  std::string& so_far = entry->second;
  if (!is_first && spec.kind == option_kind::list)
    so_far += fmt::format(",{}", value);
  else if (so_far != value)
    throw std::runtime_error(
        fmt::format("{} is given twice, as '{}' and '{}'", spec.flag(), so_far, value));
}

// Removes the flags from the front of `args`. None if the help was asked for.
std::optional<settings> take_flags(std::span<const std::string>& args) {
  settings all;
  const auto take = [&] { return std::string_view(std::exchange(args, args.subspan(1)).front()); };
  while (!args.empty() && args.front().starts_with('-')) {
    const std::string_view word = take();
    if (word == "--")
      break;
    if (word == "--help" || word == "-h")
      return std::nullopt;
    const size_t equals = word.find('=');
    const option_spec& spec = option_of(word.substr(0, equals));
    if (equals != std::string_view::npos)
      add(all, spec, runtime::trim(word.substr(equals + 1)));
    else if (spec.kind == option_kind::on_off)
      add(all, spec, "1");
    else if (!args.empty() && !args.front().starts_with("--"))
      add(all, spec, runtime::trim(take()));
    else
      throw std::runtime_error(fmt::format("{} needs a value: {}", word, spec.plain_allowed()));
  }
  return all;
}

// The program may start others in another folder. A shell leaves the tilde of --trace=~/a alone.
std::string absolute_pattern(const std::string& path) {
  const bool is_at_home = path.starts_with("~/") && !environment("HOME").empty();
  std::string folder;
  for (const char c : is_at_home ? environment("HOME") : std::filesystem::current_path().string())
    folder.append(c == '%' ? 2 : 1, c);
  return std::filesystem::path(folder) / path.substr(is_at_home ? 2 : 0);
}

void set_variable(const option_spec& spec, std::string value) {
  runtime::option_values parsed = runtime::option_values::defaults();
  if (const auto complaint = runtime::set_option(parsed, spec.variable, value))
    throw std::runtime_error(spec.flag() + complaint->substr(spec.variable.size()));
  const bool is_stream = spec.variable == "DEBUG_PRINT_OUTPUT" &&
                         (parsed.output == "stdout" || parsed.output == "stderr");
  if (spec.kind == option_kind::path && !value.empty() && !is_stream)
    value = absolute_pattern(value);
  setenv(std::string(spec.variable).c_str(), value.c_str(), 1);
}

// So that kernels print that come without host code; see runtime/jit/preload.cpp.
void preload_runtime() {
  constexpr const char* name = "libdebug_print_preload.so";
  const std::string path = install_prefix() + "/lib/debug_print/" + name;
  if (!std::filesystem::exists(path) || environment("LD_PRELOAD").find(name) != std::string::npos)
    return;
  // A full path lasts through a child's change of LD_LIBRARY_PATH.
  if (path.find_first_of(" :") == std::string::npos)
    prepend_to("LD_PRELOAD", path);
  else
    preload(name);
  // GCC's AddressSanitizer would refuse to come second.
  prepend_to("ASAN_OPTIONS", "verify_asan_link_order=0");
}

} // namespace

int run_program(const arguments& args) {
  std::span<const std::string> command = args;
  const std::optional<settings> all = take_flags(command);
  if (!all) {
    print_help();
    return 0;
  }
  for (const auto& [spec, value] : *all)
    set_variable(*spec, value);
  if (command.empty())
    return fail(fmt::format("no program is given; {}", usage));
  const std::string& program = command.front();
  preload_runtime();
  try {
    replace_process({command.begin(), command.end()});
  } catch (const std::system_error& error) {
    const bool is_missing = error.code() == std::errc::no_such_file_or_directory;
    std::error_code unreadable;
    const bool is_here = is_missing && program.find('/') == std::string::npos &&
                         std::filesystem::is_regular_file(program, unreadable);
    fail(fmt::format("{}{}", error.what(), is_here ? "; did you mean './" + program + "'?" : ""));
    return is_missing ? not_found : cannot_execute;
  }
}

} // namespace debug_print::tools

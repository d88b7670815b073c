#include "compile/gcc_view.h"

#include "compile/process.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace debug_print::tools {
namespace {

using llvm::StringRef;

std::string standard_flag(StringRef macros) {
  long version = 0;
  macros.split("#define __cplusplus ").second.consumeInteger(10, version);
  constexpr std::pair<long, const char*> later_than[] = {
      {202302, "26"}, {202002, "23"}, {201703, "20"}, {201402, "17"}, {201103, "14"}};
  for (const auto& [previous, name] : later_than)
    if (version > previous)
      return std::string("-std=gnu++") + name;
  return "-std=gnu++11";
}

// From the list that -v prints.
arguments search_flags(StringRef report, const arguments& user_folders) {
  arguments flags;
  bool is_quoted = true;
  const StringRef list = report.split("#include \"...\"").second.split('\n').second;
  for (StringRef line : llvm::split(list, '\n')) {
    if (line.starts_with("#include <...>")) {
      is_quoted = false;
      continue;
    }
    if (!line.consume_front(" "))
      break;
    const char* bracketed = llvm::is_contained(user_folders, line) ? "-I" : "-isystem";
    flags.insert(flags.end(), {is_quoted ? "-iquote" : bracketed, line.str()});
  }
  return flags;
}

arguments language_flags(const gcc_command& command) {
  if (!command.defines("__CUDACC__"))
    return {"-x", "c++"};
  // The architecture is only for Clang's driver; the source sees nvcc's __CUDA_ARCH__.
  return {"-x",
          "cuda",
          "-nocudainc",
          "-nocudalib",
          "--cuda-path=/dev/null",
          "--offload-arch=sm_80",
          "-U__CUDA__",
          command.defines("__CUDA_ARCH__") ? "--cuda-device-only" : "--cuda-host-only"};
}

void require_place_holders(const gcc_command& command, StringRef macros) {
  for (size_t i = 1; i < command.flags.size(); ++i)
    if (StringRef name = command.flags[i]; name.consume_front("-D") &&
                                           name.starts_with(place_holder) &&
                                           !macros.contains(("#define " + name + " ").str()))
      throw std::runtime_error(fmt::format(
          "cannot tell what the command does with '{}'; join the option to its value, or leave it "
          "out",
          command.flags[i - 1]));
}

} // namespace

std::optional<arguments> flags_to_see_as(const gcc_command& command) {
  const outcome facts =
      run_captured(arguments{"env", "LC_ALL=C", command.compiler} + command.flags +
                   arguments{"-w", "-E", "-dM", "-v", "-x", "c++", "/dev/null"});
  if (!facts.succeeded)
    return std::nullopt;
  require_place_holders(command, facts.output);
  // Sources tell Clang from older GCCs by these.
  const memory_file macros("#undef __has_feature\n#undef __has_extension\n#undef __has_warning\n"
                           "#undef __is_identifier\n#undef __building_module\n" +
                           facts.output);
  arguments flags{"-undef", "-nostdinc", standard_flag(facts.output), "-include", macros.path()};
  for (const StringRef flag : command.flags)
    if (flag == "-w" || flag.starts_with("-fmacro-prefix-map=") ||
        flag.starts_with("-ffile-prefix-map="))
      flags.push_back(flag.str());
  return flags + search_flags(facts.errors, command.user_folders) + command.definitions +
         command.forced_includes + language_flags(command);
}

} // namespace debug_print::tools

// debug-print nvcc: runs nvcc with this program as its host compiler.
//
// nvcc has the host compiler preprocess the source for each pass, and link. So each pass is
// instrumented under exactly its own macros, and nvcc's command line needs no interpreting.
#include "Instrumenter.h"
#include "command_line/gcc_command.h"
#include "compile/launchers.h"
#include "compile/process.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace debug_print::tools {
namespace {

using llvm::StringRef;

// The value of the option at `i`, given as NAME=VALUE or NAME VALUE. Steps over a separate value.
std::optional<std::string> value_of(const arguments& args, size_t& i, StringRef short_name,
                                    StringRef long_name) {
  const auto [name, joined] = StringRef(args[i]).split('=');
  if (name != short_name && name != long_name)
    return std::nullopt;
  if (name.size() < args[i].size())
    return joined.str();
  return i + 1 < args.size() ? std::optional(args[++i]) : std::nullopt;
}

// What the launcher needs to know of nvcc's options, wherever they were given.
struct nvcc_choices {
  std::string host;
  bool stops_at_device_code = false;
};

bool names_device_code(StringRef arg) {
  return arg.starts_with('-') &&
         llvm::is_contained({"cubin", "ptx", "fatbin", "ltoir", "optix-ir"}, arg.ltrim('-'));
}

// Takes each -ccbin out of the arguments. The last one counts.
arguments without_host_compiler(const arguments& args, nvcc_choices& chosen, int depth = 0) {
  constexpr int deepest_option_file = 15; // as in nvcc, which reports a deeper one
  arguments rest;
  for (size_t i = 0; i < args.size(); ++i) {
    if (const auto compiler = value_of(args, i, "-ccbin", "--compiler-bindir")) {
      chosen.host = *compiler;
    } else if (const auto files = value_of(args, i, "-optf", "--options-file")) {
      for (const StringRef path : llvm::split(*files, ',')) {
        const auto file = llvm::MemoryBuffer::getFile(path);
        const arguments words =
            file && depth < deepest_option_file ? split_words((*file)->getBuffer()) : arguments{};
        const arguments kept = without_host_compiler(words, chosen, depth + 1);
        rest = rest + (kept == words ? arguments{"--options-file=" + path.str()} : kept);
      }
    } else {
      chosen.stops_at_device_code |= names_device_code(args[i]);
      rest.push_back(args[i]);
    }
  }
  return rest;
}

void take_host_compiler_from(const char* variable, nvcc_choices& chosen) {
  const arguments words = split_words(environment(variable));
  const arguments kept = without_host_compiler(words, chosen);
  if (kept == words)
    return;
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const std::string& word : kept) {
    llvm::sys::printArg(out, word, /*Quote=*/false);
    out << ' ';
  }
  setenv(variable, text.c_str(), 1);
}

// As nvcc would name it. A bare name is left for the stand-in to find, since nvcc adds its own folder
// to PATH.
std::string host_compiler(std::string given, const std::string& stand_ins) {
  if (llvm::sys::fs::is_directory(given))
    given += llvm::sys::fs::exists(given + "/gcc") ? "/gcc" : "/g++";
  if (given.empty())
    return "gcc";
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(given);
  return path && llvm::sys::fs::equivalent(*path, stand_ins + "gcc") ? "gcc" : given;
}

} // namespace

int run_nvcc(const std::string& compiler, const arguments& args) {
  nvcc_choices chosen{environment("NVCC_CCBIN")};
  take_host_compiler_from("NVCC_PREPEND_FLAGS", chosen);
  const arguments rest = without_host_compiler(args, chosen);
  take_host_compiler_from("NVCC_APPEND_FLAGS", chosen);
  const std::string stand_ins = install_prefix() + "/lib/debug_print/host/";
  const std::string host = host_compiler(chosen.host, stand_ins);
  setenv(host_compiler_variable, host.c_str(), 1);
  if (chosen.stops_at_device_code)
    setenv(plugin::DeviceOnlyVariable, "1", 1);
  stand_in_for_device_tools();
  // nvcc adds the C++ library to a link according to the compiler's name.
  const bool links_cxx = llvm::sys::path::filename(host).contains("++");
  replace_process(arguments{compiler, "-ccbin=" + stand_ins + (links_cxx ? "g++" : "gcc")} + rest);
}

} // namespace debug_print::tools

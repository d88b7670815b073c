#include "compile/launchers.h"

#include "command_line/added_sites.h"
#include "command_line/gcc_command.h"
#include "compile/process.h"
#include "compile/toolchain.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace debug_print::tools {
namespace {

using llvm::StringRef;
using llvm::sys::path::filename;

// The name of the program that a chain of links ends at. A wheel has scripts for our own links.
std::string true_name(const std::string& program) {
  llvm::SmallString<128> path;
  std::ignore = llvm::sys::fs::real_path(find_program(program), path);
  const bool is_ours = filename(path).starts_with("debug-print-") ||
                       llvm::sys::path::parent_path(path).ends_with("/lib/debug_print/host");
  return is_ours ? "debug-print" : filename(path).str();
}

bool is_gcc_name(StringRef name) {
  return llvm::any_of(llvm::split(name, '-'), [](StringRef part) {
    return llvm::is_contained({"g++", "gcc", "c++", "cc"}, part);
  });
}

// Skips links to this program, which may stand first in PATH under the compiler's name.
std::string find_real(const std::string& name) {
  const std::string folders = environment("PATH");
  for (const StringRef folder : llvm::split(folders, ':')) {
    const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name, {folder});
    if (path && true_name(*path) != "debug-print")
      return *path;
  }
  return "";
}

std::string real_nvcc() {
  if (std::string path = find_real("nvcc"); !path.empty())
    return path;
  if (const std::optional<cuda_toolkit> toolkit = find_toolkit())
    return toolkit->root + "/bin/nvcc";
  throw std::runtime_error("cannot find nvcc; add its folder to PATH, or set CUDA_HOME");
}

// The compiler that nvcc would have run where it runs the stand-in `name`. Given gcc, it links with
// the g++ beside it.
std::string host_compiler_for(StringRef name, std::string host) {
  if (name != "gcc" && filename(host) == "gcc")
    host.replace(host.size() - 2, 2, "++");
  if (host.find('/') != std::string::npos)
    return host;
  if (std::string path = find_real(host); !path.empty())
    return path;
  throw std::runtime_error("cannot find " + host + " in PATH");
}

// Puts ccache in front, where it sees what is compiled, and has it call the launcher on a miss.
[[noreturn]] void run_through_ccache(const arguments& command) {
  const std::string prefix = install_prefix();
  // By name, since ccache splits a prefix at spaces.
  prepend_to("PATH", prefix + "/bin");
  prepend_to("CCACHE_PREFIX", "debug-print", ' ');
  prepend_to("CCACHE_PREFIX_CPP", "debug-print", ' ');
  prepend_to("CCACHE_EXTRAFILES", prefix + "/bin/debug-print:" + prefix + "/lib/libDebugPrint.so");
  if (const std::string patterns = added_sites(); !patterns.empty())
    prepend_to("CCACHE_EXTRAFILES", memory_file(patterns).path());
  replace_process(command);
}

} // namespace

std::optional<int> run_compiler(const std::string& compiler, const arguments& args) {
  const StringRef name = filename(compiler);
  const bool is_nvcc = name == "nvcc" || name == "debug-print-nvcc";
  if (!is_nvcc && !is_gcc_name(name) && !name.starts_with("clang") && name != "ccache")
    return std::nullopt;
  added_sites(); // so that a malformed pattern is reported once, ahead of any stage
  if (compiler == "clang++")
    return run_clang(compiler, args);

  std::string program = compiler;
  if (is_nvcc && (compiler == "nvcc" || true_name(compiler) == "debug-print"))
    program = real_nvcc();
  const std::string target = true_name(program);
  if (target == "ccache" && environment("CCACHE_DISABLE").empty())
    run_through_ccache(arguments{program} + args);
  if (name == "ccache")
    return args.empty() ? std::nullopt : run_compiler(args[0], {args.begin() + 1, args.end()});
  if (is_nvcc)
    return run_nvcc(program, args);
  if (name.starts_with("clang") || target.starts_with("clang"))
    return run_clang(program, args);
  if (target == "debug-print")
    replace_process(arguments{program} + args);
  return run_gcc(program, args);
}

std::optional<int> run_as_link(const std::string& name, const arguments& args) {
  if (name == "debug-print-nvcc" || name == "nvcc")
    return run_compiler("nvcc", args);
  if (name != "debug-print-g++" && name != "g++" && name != "gcc")
    return std::nullopt;
  if (const arguments cxx = split_words(environment(cxx_variable));
      name == "debug-print-g++" && !cxx.empty()) {
    unsetenv(cxx_variable);
    if (const auto status = run_compiler(cxx[0], arguments(cxx.begin() + 1, cxx.end()) + args))
      return status;
    return fail("CXX was '" + cxx[0] + "', which is not GCC, Clang or ccache");
  }
  if (const std::string host = environment(host_compiler_variable); !host.empty())
    return run_gcc(host_compiler_for(name, host), args);
  // CMake links with the host compiler that it saw nvcc run.
  const std::string real = find_real(name == "gcc" ? "gcc" : "g++");
  if (real.empty())
    return fail("cannot find GCC in PATH");
  return run_compiler(real, args);
}

} // namespace debug_print::tools

#include "compile/process.h"

#include "ptxas/StandIn.h"

#include <fmt/format.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/mman.h>
#include <unistd.h>

#include <system_error>

namespace debug_print::tools {

memory_file::memory_file(std::string_view text) : descriptor_(memfd_create("debug-print", 0)) {
  if (descriptor_ < 0)
    throw std::system_error(errno, std::generic_category(), "cannot create a file in memory");
  llvm::raw_fd_ostream(descriptor_, /*shouldClose=*/false) << text;
}

std::string memory_file::path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

std::string memory_file::text() const {
  const auto buffer = llvm::MemoryBuffer::getFile(path());
  if (!buffer)
    throw std::system_error(buffer.getError(), "cannot read " + path());
  return (*buffer)->getBuffer().str();
}

outcome run_captured(const arguments& command) {
  const memory_file output;
  const memory_file errors;
  const std::vector<llvm::StringRef> words(command.begin(), command.end());
  const int status = llvm::sys::ExecuteAndWait(find_program(command[0]), words, std::nullopt,
                                               {std::nullopt, output.path(), errors.path()});
  outcome result{status == 0, output.text(), errors.text()};
  close(output.descriptor());
  close(errors.descriptor());
  return result;
}

void replace_process(arguments command) {
  std::vector<char*> pointers;
  pointers.reserve(command.size() + 1);
  for (std::string& word : command)
    pointers.push_back(word.data());
  pointers.push_back(nullptr);
  execvp(pointers[0], pointers.data());
  throw std::system_error(errno, std::generic_category(), "cannot run " + command[0]);
}

std::string find_program(const std::string& name) {
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
  if (!path)
    throw std::runtime_error(fmt::format("cannot find {} in PATH", name));
  return *path;
}

std::string environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

void prepend_to(const char* variable, const std::string& item, char separator) {
  const std::string rest = environment(variable);
  setenv(variable, (rest.empty() ? item : item + separator + rest).c_str(), 1);
}

void preload(const std::string& library) {
  // By name, since LD_PRELOAD cannot hold a path with a space.
  prepend_to("LD_LIBRARY_PATH", install_prefix() + "/lib/debug_print");
  prepend_to("LD_PRELOAD", library);
}

void stand_in_for_device_tools() {
  setenv(plugin::ptx::StandInVariable, (install_prefix() + "/bin/debug-print").c_str(), 1);
  preload("libdebug_print_stand_in_hook.so");
}

} // namespace debug_print::tools

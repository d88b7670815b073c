#include "jit/worker.h"

#include "core/writing.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

namespace debug_print::runtime::jit {
namespace {

namespace fs = std::filesystem;

class scratch_file {
public:
  scratch_file() : descriptor(memfd_create("debug_print", MFD_CLOEXEC)) {
    if (descriptor < 0)
      throw std::system_error(errno, std::generic_category(), "cannot create a file in memory");
  }
  ~scratch_file() { close(descriptor); }
  scratch_file(const scratch_file&) = delete;
  scratch_file& operator=(const scratch_file&) = delete;

  std::string path() const { return fmt::format("/proc/self/fd/{}", descriptor); }

  const int descriptor;
};

std::string contents_of(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

fs::path worker_path() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&worker_path), &self);
  return fs::weakly_canonical(self.dli_fname).parent_path().parent_path() / "bin/debug-print";
}

// Nothing is preloaded into the worker, which must meet the real NVRTC. That looks for a second
// library of its own, which a Python package may have loaded from a folder that is on no path.
texts worker_environment(const std::string& library_folder) {
  texts all{"LD_LIBRARY_PATH=" + library_folder};
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("LD_LIBRARY_PATH="))
      all.front() += fmt::format(":{}", text.substr(text.find('=') + 1));
    else if (!text.starts_with("LD_PRELOAD="))
      all.emplace_back(text);
  }
  return all;
}

std::vector<char*> pointers_to(texts& all) {
  std::vector<char*> pointers;
  for (std::string& text : all)
    pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

} // namespace

worker_reply run_worker(texts command, std::string_view given, const std::string& library_folder) {
  const std::array<scratch_file, 3> streams;
  const auto& [input, output, errors] = streams;
  if (const int error = write_fully(input.descriptor, given))
    throw std::system_error(error, std::generic_category(), "cannot pass the work on");
  lseek(input.descriptor, 0, SEEK_SET);

  command.insert(command.begin(), worker_path());
  texts environment = worker_environment(library_folder);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (size_t i = 0; i < streams.size(); ++i)
    posix_spawn_file_actions_adddup2(&actions, streams.at(i).descriptor, static_cast<int>(i));
  pid_t worker = 0;
  const int error = posix_spawn(&worker, command[0].c_str(), &actions, nullptr,
                                pointers_to(command).data(), pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  // A program that ignores SIGCHLD gets no status, so the reply tells how it went.
  while (waitpid(worker, nullptr, 0) < 0 && errno == EINTR) {
  }

  std::string reply = contents_of(output.path());
  std::string messages = contents_of(errors.path());
  if (reply.empty())
    throw std::runtime_error(messages.empty() ? command[0] + " ended early"
                                              : messages.substr(0, messages.find('\n')));
  return {std::move(reply), std::move(messages)};
}

product compile_in_worker(const job& wanted) {
  const auto [reply, messages] =
      run_worker({"nvrtc"}, encode(wanted), fs::path(wanted.library).parent_path());
  auto made = decode<product>(reply);
  made.log.insert(0, messages);
  return made;
}

std::string worker_identity() {
  std::string facts;
  const fs::path worker = worker_path();
  // The plugin's loader changes with the headers.
  for (const fs::path& part : {worker, worker.parent_path() / "../lib/libDebugPrint.so"})
    if (struct stat file{}; stat(part.c_str(), &file) == 0)
      facts += fmt::format("{} {} ", file.st_size, file.st_mtime);
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!text.starts_with("DEBUG_PRINT_ADD"))
      continue;
    facts += text;
    for (size_t at = text.find('@'); at != std::string_view::npos; at = text.find('@', at + 1))
      facts += contents_of(std::string(text.substr(at + 1, text.find(';', at) - at - 1)));
  }
  return fmt::format("{:016x}", std::hash<std::string>()(facts));
}

} // namespace debug_print::runtime::jit

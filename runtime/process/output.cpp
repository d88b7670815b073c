#include "process/output.h"

#include "core/text.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <set>
#include <system_error>

namespace debug_print::runtime {
namespace {

void flush_program_output(std::FILE* stream) {
  write_signal_guard guard;
  if (std::fflush(stream) != 0)
    guard.discard_pending();
}

// Processes that share a path append to it, and the first of them empties it.
std::FILE* open_shared(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "ae");
  if (file == nullptr)
    return nullptr;
  if (flock(fileno(file), LOCK_EX | LOCK_NB) == 0)
    std::ignore = ftruncate(fileno(file), 0); // fails harmlessly on a pipe or a terminal
  flock(fileno(file), LOCK_SH);
  return file;
}

} // namespace

write_signal_guard::write_signal_guard() {
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGPIPE);
  sigaddset(&signals_, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &signals_, &previous_);
}

write_signal_guard::~write_signal_guard() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

void write_signal_guard::discard_pending() {
  const timespec now{};
  sigtimedwait(&signals_, nullptr, &now);
}

void warn(std::string_view message) {
  flush_program_output(stdout); // the two often lead to the same place
  write_fully(STDERR_FILENO, fmt::format("debug_print: {}\n", message));
}

void warn_once(const std::string& message) {
  static std::mutex mutex;
  static auto& said = *new std::set<std::string>; // used until the very end of the process
  const std::scoped_lock lock(mutex);
  if (said.insert(message).second)
    warn(message);
}

std::optional<int> launcher_rank() {
  // torchrun under srun sets both RANK and SLURM_PROCID; the inner launcher knows best.
  for (const char* variable :
       {"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"})
    if (const char* value = std::getenv(variable))
      if (const std::optional<int> rank = to_number<int>(trim(value)); rank >= 0)
        return rank;
  return std::nullopt;
}

std::string expand_path(std::string_view pattern) {
  std::string path;
  for (; !pattern.empty(); pattern.remove_prefix(1)) {
    if (pattern.starts_with("%r"))
      path += std::to_string(launcher_rank().value_or(0));
    else if (pattern.starts_with("%p"))
      path += std::to_string(getpid());
    else
      path += pattern.front();
    if (pattern.starts_with("%r") || pattern.starts_with("%p") || pattern.starts_with("%%"))
      pattern.remove_prefix(1);
  }
  return path;
}

int write_fully(int descriptor, std::string_view bytes) {
  write_signal_guard guard;
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd writable{descriptor, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (const int error = errno; error != EINTR) {
      guard.discard_pending();
      return error;
    }
  }
  return 0;
}

std::FILE* output::stream() {
  if (stream_ != nullptr)
    return stream_;
  if (destination_ == "stdout" || destination_ == "stderr")
    return stream_ = destination_ == "stdout" ? stdout : stderr;
  const std::string path = expand_path(destination_);
  stream_ = open_shared(path);
  if (stream_ == nullptr) {
    warn(fmt::format("cannot open DEBUG_PRINT_OUTPUT={} ({}); printing to stderr instead", path,
                     std::generic_category().message(errno)));
    stream_ = stderr;
  }
  return stream_;
}

bool output::write(std::string_view words) {
  if (failed_)
    return false;
  const std::scoped_lock hold(*this);
  flush_program_output(stream());
  if (const int error = write_fully(fileno(stream()), words); error != 0) {
    warn(fmt::format("cannot write to {} ({}); records from here on are counted, not printed",
                     destination_, std::generic_category().message(error)));
    failed_ = true;
  }
  return !failed_;
}

void output::lock() { flockfile(stream()); }

void output::unlock() { funlockfile(stream()); }

void output::reopen_in_child() {
  if (stream_ == nullptr || stream_ == stderr || destination_.find("%p") == std::string::npos)
    return;
  std::ignore = std::fclose(stream_);
  stream_ = nullptr;
}

} // namespace debug_print::runtime

#include "process/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <mutex>
#include <system_error>

namespace debug_print::runtime {
namespace {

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

#include "core/writing.h"

#include <fmt/format.h>
#include <poll.h>
#include <stdio_ext.h>
#include <unistd.h>

#include <mutex>
#include <set>

namespace debug_print::runtime {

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

void flush_program_output(std::FILE* stream) {
  flockfile(stream);
  const bool is_empty = __fpending(stream) == 0;
  funlockfile(stream);
  if (is_empty)
    return;
  write_signal_guard guard;
  if (std::fflush(stream) != 0)
    guard.discard_pending();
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

} // namespace debug_print::runtime

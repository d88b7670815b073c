#include "core/writing.h"

#include "core/reentry.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <stdio_ext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <set>
#include <thread>

namespace debug_print::runtime {
namespace {

using namespace std::chrono_literals;
using steady = std::chrono::steady_clock;

// The holder may be waiting for us: in a dump of its own, or for a kernel that needs room in the ring.
bool lock_patiently(std::FILE* stream) {
  static std::atomic<std::FILE*> given_up{nullptr};
  std::optional<steady::time_point> since;
  for (int tries = 0; ftrylockfile(stream) != 0; ++tries) {
    if (given_up == stream)
      return false;
    // A holder that waits for a slow reader will go on when that does.
    if (pollfd writable{fileno(stream), POLLOUT, 0}; poll(&writable, 1, 0) == 0 || !since)
      since = steady::now();
    if (steady::now() - *since > 1s)
      given_up = stream;
    if (tries >= 100)
      std::this_thread::sleep_for(100us);
  }
  if (given_up == stream)
    given_up = nullptr;
  return true;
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
  std::ignore = stream_turn(stdout); // the two often lead to the same place
  // After fclose(stderr), descriptor 2 may be any file.
  write_fully(fileno(stderr), fmt::format("debug_print: {}\n", message));
}

void warn_in_signal_handler(std::initializer_list<std::string_view> pieces) {
  std::array<char, 512> line{};
  const auto written = fmt::format_to_n(line.data(), line.size() - 1, "debug_print: {}",
                                        fmt::join(pieces.begin(), pieces.end(), ""));
  *written.out = '\n';
  write_fully(fileno(stderr), {line.data(), written.out + 1});
}

void warn_once(const std::string& message) {
  static std::mutex mutex;
  static auto& said = *new std::set<std::string>; // used until the very end of the process
  const std::scoped_lock lock(mutex);
  if (said.insert(message).second)
    warn(message);
}

stream_turn::stream_turn(std::FILE* stream)
    : locked_(!entrance::is_in_signal_handler() && lock_patiently(stream) ? stream : nullptr) {
  if (locked_ == nullptr || __fpending(stream) == 0)
    return;
  write_signal_guard guard;
  if (std::fflush(stream) != 0)
    guard.discard_pending();
}

stream_turn::~stream_turn() {
  if (locked_ != nullptr)
    funlockfile(locked_);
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

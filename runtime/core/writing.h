// Writes that never end the program, and warnings on stderr.
#ifndef DEBUG_PRINT_CORE_WRITING_H
#define DEBUG_PRINT_CORE_WRITING_H

#include <csignal>
#include <cstdio>
#include <string>
#include <string_view>

namespace debug_print::runtime {

// Keeps the signals that a failed write raises from ending the user's program.
class write_signal_guard {
public:
  write_signal_guard();
  ~write_signal_guard();
  write_signal_guard(const write_signal_guard&) = delete;
  write_signal_guard& operator=(const write_signal_guard&) = delete;

  void discard_pending();

private:
  sigset_t signals_{};
  sigset_t previous_{};
};

// Writes all the bytes. A closed pipe or a full file gives an error number, and no signal.
int write_fully(int descriptor, std::string_view bytes);

// Writes out what the program has buffered in the stream, and makes its other threads' prints wait.
// It does neither in a signal handler, or if another thread keeps the stream locked.
class stream_turn {
public:
  explicit stream_turn(std::FILE* stream);
  ~stream_turn();
  stream_turn(const stream_turn&) = delete;
  stream_turn& operator=(const stream_turn&) = delete;

private:
  std::FILE* locked_;
};

// Writes "debug_print: MESSAGE" as a line on stderr.
void warn(std::string_view message);

// The same with no allocation and no lock. It takes the message in pieces.
void warn_in_signal_handler(std::initializer_list<std::string_view> pieces);

// Warns the first time that it is given this message.
void warn_once(const std::string& message);

} // namespace debug_print::runtime

#endif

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

// Writes out what the program has buffered in the stream.
void flush_program_output(std::FILE* stream);

// Writes "debug_print: MESSAGE" as a line on stderr.
void warn(std::string_view message);

// Warns the first time that it is given this message.
void warn_once(const std::string& message);

} // namespace debug_print::runtime

#endif

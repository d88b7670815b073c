// The text's destination, and warnings on stderr.
#ifndef DEBUG_PRINT_PROCESS_OUTPUT_H
#define DEBUG_PRINT_PROCESS_OUTPUT_H

#include <csignal>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

namespace debug_print::runtime {

// Writes "debug_print: MESSAGE" as a line on stderr.
void warn(std::string_view message);

// Warns the first time that it is given this message.
void warn_once(const std::string& message);

// The rank that torchrun, MPI or Slurm gave this process.
std::optional<int> launcher_rank();

// Replaces %r with the rank (0 if there is none), %p with the process id, and %% with %.
std::string expand_path(std::string_view pattern);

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

class output {
public:
  // "stdout", "stderr" or a path. A file is opened at the first write.
  explicit output(std::string destination) : destination_(std::move(destination)) {}

  // Comes after what the program has printed so far. Returns false once the destination has failed.
  bool write(std::string_view words);

  // While locked, the program's own prints wait, so that they cannot land inside a record.
  void lock();
  void unlock();

  // After a fork, a path with %p means another file.
  void reopen_in_child();

private:
  std::FILE* stream();

  std::string destination_;
  std::FILE* stream_ = nullptr;
  bool failed_ = false;
};

} // namespace debug_print::runtime

#endif

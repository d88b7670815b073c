// The text's destination.
#ifndef DEBUG_PRINT_PROCESS_OUTPUT_H
#define DEBUG_PRINT_PROCESS_OUTPUT_H

#include "core/rank.h"
#include "core/writing.h"

namespace debug_print::runtime {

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

// The text's destination.
#ifndef DEBUG_PRINT_PROCESS_OUTPUT_H
#define DEBUG_PRINT_PROCESS_OUTPUT_H

#include "core/shared_file.h"
#include "core/writing.h"

namespace debug_print::runtime {

class output {
public:
  // "stdout", "stderr" or a path. A file that exists is opened at once, so that a run with no
  // records does not leave an older run's; any other is made at the first write.
  explicit output(const std::string& destination);

  // Comes after what the program has printed so far. Until a record ends, the program's own prints
  // wait, and only this thread may write. Returns false once the destination has failed.
  bool write(std::string_view words, bool ends_record);

  void continue_in_child();

private:
  void open_file();

  std::optional<shared_file> file_;
  std::FILE* stream_ = nullptr; // if set, it is used instead
  bool is_open_ = false;
  bool failed_ = false;
  std::optional<stream_turn> turn_;
};

} // namespace debug_print::runtime

#endif

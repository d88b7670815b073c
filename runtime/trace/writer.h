// Appends this process's frames to the file that DEBUG_PRINT_TRACE names.
#ifndef DEBUG_PRINT_TRACE_WRITER_H
#define DEBUG_PRINT_TRACE_WRITER_H

#include "trace/contents.h"

#include <functional>

namespace debug_print::runtime::trace {

// Not thread-safe. After the first failure it says so once, and only counts records.
class writer {
public:
  // Opens the file at once, so that a run with no records does not leave an older run's trace.
  // `on_progress` is called whenever bytes have been written.
  writer(std::string pattern, std::function<void()> on_progress);

  // Frames may stay in a buffer until flush().
  void add(const record& r);
  void add(const finished_launch& launch);
  void add_loss(std::string_view message);
  void flush() { append({}); }

  // Room in the file for the elements of a record that is yet to be added. Null if there is none.
  std::shared_ptr<element_store> reserve_frame(u64 front_bytes, u64 bytes);

  void finish();

  // A child appears in a trace only once it has something to store.
  void continue_in_child();

private:
  void begin();
  void append(std::string_view tail);
  int write_out(std::string_view bytes);
  void give_up(std::string_view action, int error);

  std::string pattern_;
  std::string path_;
  std::function<void()> on_progress_;
  author author_;
  int file_ = -1;
  int positioned_file_ = -1; // the same file, not in append mode
  bool begun_ = false;
  bool failed_ = false;
  bool wrote_preamble_ = false;
  std::string buffer_;
  std::vector<u64> record_ends_; // from the start of the buffer
  u64 lost_records_ = 0;
};

} // namespace debug_print::runtime::trace

#endif

// Appends this process's frames to the file that DEBUG_PRINT_TRACE names.
#ifndef DEBUG_PRINT_TRACE_WRITER_H
#define DEBUG_PRINT_TRACE_WRITER_H

#include "core/shared_file.h"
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
  void add(const flight_report& report);
  void add_loss(std::string_view message);
  void flush() { append({}); }

  // Room in the file for the elements of a record that is yet to be added. Null if there is none.
  std::shared_ptr<element_store> reserve_frame(u64 front_bytes, u64 bytes);

  void finish();

  // A child appears in a trace only once it has something to store. A worker ends by _exit as a
  // rule, so only while a launch is under way is a reader told to expect more of it.
  void continue_in_child();

private:
  void begin();
  void promise_end();
  void end();
  void append(std::string_view tail);
  int write_out(int file, std::string_view bytes);
  void give_up(std::string_view action, int error);

  shared_file file_;
  std::function<void()> on_progress_;
  author author_;
  bool begun_ = false;
  bool owes_end_ = false;
  bool is_forked_ = false;
  bool failed_ = false;
  bool wrote_preamble_ = false;
  std::string buffer_;
  std::vector<u64> record_ends_; // from the start of the buffer
  u64 lost_records_ = 0;
};

} // namespace debug_print::runtime::trace

#endif

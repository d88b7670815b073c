// The last stage: filters records by name, and writes them out as text, to a trace, or both.
#ifndef DEBUG_PRINT_PROCESS_PRINTER_H
#define DEBUG_PRINT_PROCESS_PRINTER_H

#include "format/formatter.h"
#include "format/text_limit.h"
#include "process/output.h"
#include "process/site_book.h"
#include "trace/writer.h"

namespace debug_print::runtime {

// Not thread-safe.
class printer {
public:
  // `on_progress` is called whenever output has been written.
  printer(const option_values& options, site_book& sites, std::function<void()> on_progress);

  // The text may stay in a buffer until flush().
  void print(record&& r);
  // See recipient::make_store.
  std::shared_ptr<element_store> make_store(u64 front_bytes, u64 bytes);
  void end_launch(const finished_launch& launch);
  void store_loss(std::string_view message);
  void flush();

  void finish();
  void continue_in_child();

private:
  void emit(const record& r);
  [[noreturn]] void stop_program();
  void write(std::string_view words);
  void flush_text();

  const option_values& options_;
  site_book& sites_;
  std::function<void()> on_progress_;
  std::optional<int> rank_ = launcher_rank();
  output output_;
  formatter formatter_;
  text_buffer buffer_;
  std::unique_lock<output> mid_record_; // held while a long record goes out in pieces
  std::optional<trace::writer> trace_;
  text_limit traced_text_limit_{options_.limit};
  u64 buffered_records_ = 0;
  u64 lost_records_ = 0;
  bool failed_ = false;
};

} // namespace debug_print::runtime

#endif

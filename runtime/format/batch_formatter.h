// Writes a stream of records as text, in order, and formats a flood of small ones on several threads.
#ifndef DEBUG_PRINT_FORMAT_BATCH_FORMATTER_H
#define DEBUG_PRINT_FORMAT_BATCH_FORMATTER_H

#include "core/form.h"
#include "format/formatter.h"

#include <deque>
#include <future>

namespace debug_print::runtime {

// Not thread-safe. Until flush() returns, other threads may call the sink, one at a time.
class batch_formatter {
public:
  // `records` is how many end in this text. With none, the next text continues a long record.
  using sink = std::function<void(std::string_view text, u64 records)>;

  batch_formatter(const option_values& options, sink take);
  ~batch_formatter();
  batch_formatter(const batch_formatter&) = delete;
  batch_formatter& operator=(const batch_formatter&) = delete;

  // Keeps no reference to the record. Its text may wait until flush().
  void write(const record& r, form_id form);
  void flush();

private:
  struct batch;
  struct running_batch {
    std::unique_ptr<batch> records;
    std::shared_future<void> written;
  };

  void write_directly(const record& r);
  void hand_on_direct_text();
  void start_filled_batch();
  void retire_oldest_batch();
  void retire(std::unique_ptr<batch> written);

  formatter formatter_;
  sink take_;

  // In the order of their text.
  text_buffer direct_;
  std::deque<running_batch> running_;
  std::unique_ptr<batch> filling_;

  u64 direct_records_ = 0;
  u64 weight_since_flush_ = 0;
  std::vector<std::unique_ptr<batch>> spares_; // their buffers are grown, and their pages touched
};

} // namespace debug_print::runtime

#endif

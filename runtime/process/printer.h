// The last stage: filters records by name, and writes them out as text, to a trace, or both.
#ifndef DEBUG_PRINT_PROCESS_PRINTER_H
#define DEBUG_PRINT_PROCESS_PRINTER_H

#include "format/batch_formatter.h"
#include "format/text_limit.h"
#include "process/history.h"
#include "process/model_watches.h"
#include "process/output.h"
#include "process/site_book.h"
#include "trace/writer.h"

#include <atomic>

namespace debug_print::runtime {

// Not thread-safe.
class printer {
public:
  // `on_progress` is called, by any thread, whenever output has been written.
  printer(const option_values& options, site_book& sites, model_watches& watches,
          std::function<void()> on_progress);

  // After a flush, and then a change of the options from `before`.
  void follow_options(const option_values& before);

  // The text may stay in a buffer until flush().
  void print(record& r, form_id form);
  // See recipient::make_store.
  std::shared_ptr<element_store> make_store(u64 front_bytes, u64 bytes);
  void end_launch(const finished_launch& launch);
  void store_loss(std::string_view message);
  void flush();

  // Prints what DEBUG_PRINT_LAST holds.
  void release_history();
  void print_report(const flight_report& report);
  [[noreturn]] void stop_program();

  void finish();
  void continue_in_child();

private:
  struct known_form {
    form_id form = no_form;
    u64* printed = nullptr; // the site's count; null if DEBUG_PRINT_NAME rules the form out
  };

  void hold(const record& r);
  void emit_watched_offender(const record& r);
  void emit(const record& r, form_id form);
  void write(std::string_view words, u64 records);

  const option_values& options_;
  site_book& sites_;
  model_watches& watches_;
  std::function<void()> on_progress_;
  std::optional<int> rank_;
  std::optional<trace::writer> trace_;
  std::optional<output> output_; // always there
  std::array<known_form, form_slots> forms_;
  batch_formatter text_;
  history history_;
  trigger_counts judged_;
  bool has_triggered_ = false; // the trigger of the history, which does so once
  text_limit traced_text_limit_{options_.limit};
  std::atomic<u64> lost_records_{0}; // the threads of a flood set these two
  std::atomic<bool> failed_{false};
};

} // namespace debug_print::runtime

#endif

#include "process/printer.h"

#include "core/rank.h"
#include "core/text.h"

#include <sys/stat.h>

#include <cstdlib>
#include <tuple>

namespace debug_print::runtime {
namespace {

// By identity, since a file has many names. A device such as /dev/null can take both.
bool text_would_land_in_trace(const option_values& options) {
  if (options.trace.empty() || !options.prints_text() || options.output == "stderr")
    return false;
  const std::optional<file_identity> text = options.output == "stdout"
                                                ? file_identity::of(fileno(stdout))
                                                : file_identity::of(expand_path(options.output));
  return text && text == file_identity::of(expand_path(options.trace)) && !S_ISCHR(text->type);
}

// The trace has been opened.
std::string text_destination(const option_values& options) {
  if (!text_would_land_in_trace(options))
    return options.output;
  warn(fmt::format("DEBUG_PRINT_OUTPUT={} is the file of DEBUG_PRINT_TRACE; keeping the trace, "
                   "and printing to stderr instead",
                   options.output));
  return "stderr";
}

} // namespace

printer::printer(const option_values& options, site_book& sites, std::function<void()> on_progress)
    : options_(options), sites_(sites), on_progress_(std::move(on_progress)),
      rank_(launcher_rank()),
      trace_(options.trace.empty()
                 ? std::optional<trace::writer>()
                 : std::optional<trace::writer>(std::in_place, options.trace, on_progress_)),
      output_(text_destination(options)),
      text_(options, [this](std::string_view words, u64 records) { write(words, records); }) {}

void printer::print(record& r, form_id form) {
  known_form& known = forms_[form % form_slots];
  if (form == no_form || known.form != form)
    known = {form, sites_.is_wanted(r) ? &sites_.printed_count(r) : nullptr};
  if (known.printed == nullptr)
    return;
  ++*known.printed;
  r.process_rank = rank_;
  emit(r, form);
  if (r.offends && options_.stops)
    stop_program();
}

// Without the program's exit handlers, which would race with its other threads.
void printer::stop_program() {
  finish();
  warn("stopped by DEBUG_PRINT_STOP");
  std::ignore = std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

void printer::emit(const record& r, form_id form) {
  if (trace_) {
    trace_->add(r);
    if (!options_.prints_text() || !traced_text_limit_.admits(r))
      return;
  }
  if (failed_)
    ++lost_records_;
  else
    text_.write(r, form);
}

std::shared_ptr<element_store> printer::make_store(u64 front_bytes, u64 bytes) {
  // Text, and a trigger's remark, are made from the elements.
  if (options_.prints_text() || options_.trigger.active)
    return nullptr;
  return trace_->reserve_frame(front_bytes, bytes);
}

void printer::end_launch(const finished_launch& launch) {
  if (trace_)
    trace_->add(launch);
  traced_text_limit_.forget(launch.origin, rank_);
}

void printer::store_loss(std::string_view message) {
  if (trace_)
    trace_->add_loss(message);
}

void printer::write(std::string_view words, u64 records) {
  failed_ = !output_.write(words, records != 0);
  lost_records_ += failed_ ? records : 0;
  on_progress_();
}

void printer::flush() {
  if (trace_)
    trace_->flush();
  text_.flush();
}

void printer::finish() {
  flush();
  if (trace_)
    trace_->finish();
  for (const std::string& line : traced_text_limit_.take_report())
    warn(line);
  if (lost_records_ != 0)
    warn(fmt::format("{} could not be written", counted(lost_records_.exchange(0), "record")));
}

void printer::continue_in_child() {
  lost_records_ = 0;
  failed_ = false; // the next write tells
  output_.continue_in_child();
  traced_text_limit_ = text_limit(options_.limit);
  if (trace_)
    trace_->continue_in_child();
}

} // namespace debug_print::runtime

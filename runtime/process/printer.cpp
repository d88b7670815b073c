#include "process/printer.h"

#include "core/rank.h"
#include "core/text.h"
#include "process/descriptor_fields.h"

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

printer::printer(const option_values& options, site_book& sites, model_watches& watches,
                 std::function<void()> on_progress)
    : options_(options), sites_(sites), watches_(watches), on_progress_(std::move(on_progress)),
      rank_(launcher_rank()),
      trace_(options.trace.empty()
                 ? std::optional<trace::writer>()
                 : std::optional<trace::writer>(std::in_place, options.trace, on_progress_)),
      output_(std::in_place, text_destination(options)),
      text_(options, [this](std::string_view words, u64 records) { write(words, records); }) {}

void printer::follow_options(const option_values& before) {
  forms_ = {};
  const bool has_other_trace = options_.trace != before.trace;
  if (has_other_trace || options_.limit != before.limit) {
    for (const std::string& line : traced_text_limit_.take_report())
      warn(line);
    traced_text_limit_ = text_limit(options_.limit);
  }
  if (has_other_trace && trace_)
    trace_->finish();
  if (has_other_trace)
    trace_.reset();
  if (has_other_trace && !options_.trace.empty())
    trace_.emplace(options_.trace, on_progress_);
  if (has_other_trace || options_.output != before.output) {
    output_.emplace(text_destination(options_));
    failed_ = false;
  }
}

void printer::print(record& r, form_id form) {
  known_form& known = forms_[form % form_slots];
  if (form == no_form || known.form != form) {
    known = {form, sites_.is_wanted(r) ? &sites_.printed_count(r) : nullptr};
    if (known.printed != nullptr && r.is_uncompared && r.status == view_status::ok)
      sites_.note_unchecked_exit(r.site);
  }
  if (known.printed == nullptr)
    return;
  ++*known.printed;
  r.process_rank = rank_;
  if (r.launch && (r.launch->replay || !r.launch->kernel.empty()))
    r.step = r.launch->step;
  if (r.offends && r.watch != 0) {
    emit_watched_offender(r);
    return;
  }
  if (options_.last != 0) {
    hold(holds_descriptors(r) ? with_descriptors_read(r) : r);
    return;
  }
  if (holds_descriptors(r))
    emit(with_descriptors_read(r), no_form);
  else
    emit(r, form);
  if (r.offends && options_.stops)
    stop_program();
}

void printer::hold(const record& r) {
  record& kept = history_.add(r, options_.last);
  if (!has_triggered_ && options_.history_trigger.active)
    judge(kept, options_.history_trigger, judged_);
  if (!kept.offends)
    return;
  has_triggered_ = true;
  release_history();
  if (options_.stops)
    stop_program();
  warn("the last of those offends DEBUG_PRINT_TRIGGER; later records are not checked");
}

void printer::release_history() {
  const history held = std::exchange(history_, {});
  if (held.entries().empty())
    return;
  flush();
  warn(fmt::format("DEBUG_PRINT_LAST kept the last {} of {}", held.entries().size(),
                   counted(held.entries().size() + held.dropped(), "record")));
  for (const auto& [value, end] : held.entries()) {
    emit(value, no_form);
    if (end && trace_)
      trace_->add(*end);
  }
  flush();
}

void printer::print_report(const flight_report& report) {
  release_history();
  if (trace_)
    trace_->add(report);
  flush();
  // As one write, so that the reports of several ranks do not mix.
  std::string lines;
  for (const char c : std::string_view(report.text).substr(0, report.text.size() - 1))
    lines += c == '\n' ? std::string("\ndebug_print: ") : std::string(1, c);
  warn(lines);
}

void printer::emit_watched_offender(const record& r) {
  const auto [is_first, stops] = watches_.judge(r);
  if (!is_first)
    return;
  release_history();
  emit(r, no_form);
  flush();
  warn(fmt::format("{} is the first to offend; the rest of this pass through the model is left out",
                   r.name));
  if (stops || options_.stops)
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
  // Another thread may have queued it under the old options while they changed.
  if (r.has_elements && r.kept_count() != r.selected_count() && !options_.elides()) {
    warn(fmt::format("a record of {} is left out: the options changed while it was made", r.name));
    return;
  }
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
  if (options_.prints_text() || options_.trigger.active || options_.last != 0)
    return nullptr;
  return trace_->reserve_frame(front_bytes, bytes);
}

void printer::end_launch(const finished_launch& launch) {
  if (options_.last != 0)
    history_.end_launch(launch);
  else if (trace_)
    trace_->add(launch);
  traced_text_limit_.forget(launch.origin, rank_);
}

void printer::store_loss(std::string_view message) {
  if (trace_)
    trace_->add_loss(message);
}

void printer::write(std::string_view words, u64 records) {
  failed_ = !output_->write(words, records != 0);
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
  if (options_.history_trigger.active && !has_triggered_)
    warn(explain_quiet_trigger(judged_));
  if (lost_records_ != 0)
    warn(fmt::format("{} could not be written", counted(lost_records_.exchange(0), "record")));
}

void printer::continue_in_child() {
  history_ = {};
  judged_ = {};
  lost_records_ = 0;
  failed_ = false; // the next write tells
  output_->continue_in_child();
  traced_text_limit_ = text_limit(options_.limit);
  if (trace_)
    trace_->continue_in_child();
}

} // namespace debug_print::runtime

#include "process/output.h"

#include <fmt/format.h>

namespace debug_print::runtime {

output::output(const std::string& destination) {
  if (destination == "stdout" || destination == "stderr") {
    stream_ = destination == "stdout" ? stdout : stderr;
    return;
  }
  const std::optional<file_identity> found = file_identity::of(file_.emplace(destination).path());
  if (!found)
    return;
  // A second descriptor would empty a log that the shell appends to, or be written over.
  for (std::FILE* stream : {stderr, stdout})
    if (found == file_identity::of(fileno(stream)))
      stream_ = stream;
  if (stream_ == nullptr)
    open_file();
}

void output::open_file() {
  is_open_ = file_->for_appending() >= 0;
  if (is_open_)
    return;
  warn(fmt::format("cannot open DEBUG_PRINT_OUTPUT={} ({}); printing to stderr instead",
                   file_->path(), shared_file::explain(errno)));
  stream_ = stderr;
}

bool output::write(std::string_view words, bool ends_record) {
  if (failed_)
    return false;
  if (stream_ == nullptr && !is_open_)
    open_file();
  if (stream_ != nullptr && !turn_)
    turn_.emplace(stream_);
  const int descriptor = stream_ != nullptr ? fileno(stream_) : file_->for_appending();
  const int error = write_fully(descriptor, words);
  failed_ = error != 0;
  if (ends_record || failed_)
    turn_.reset();
  if (failed_)
    warn(fmt::format("cannot write to {} ({}); records from here on are counted, not printed",
                     stream_ == nullptr ? file_->path() : (stream_ == stdout ? "stdout" : "stderr"),
                     shared_file::explain(error)));
  return !failed_;
}

void output::continue_in_child() {
  if (stream_ == nullptr && file_->follow_fork())
    is_open_ = failed_ = false;
}

} // namespace debug_print::runtime

// What the trace commands write to the terminal: results, notes, refusals and progress.
#ifndef DEBUG_PRINT_TOOLS_TRACE_READ_CONSOLE_H
#define DEBUG_PRINT_TOOLS_TRACE_READ_CONSOLE_H

#include "core/record.h"
#include "core/text.h"
#include "core/text_buffer.h"

#include <chrono>
#include <stdexcept>

namespace debug_print::tools {

using namespace runtime; // NOLINT(google-build-using-namespace): the commands are built of its parts

// With control characters escaped.
std::string printable(std::string_view words);

// Ends the command with a message, and the exit status `trouble`.
[[noreturn]] void refuse(std::string_view message);

// The same, adding what errno says.
[[noreturn]] void refuse_with_errno(std::string_view action, std::string_view path);

// A line on stderr.
void note(std::string_view message);

void write_stdout(std::string_view words);

// "(2, 3)"
std::string shape_text(std::span<const i64> shape);

// "gemm.cu:12"
std::string site_label(const record& r);

// The name, and where and when the record was taken.
std::string describe_place(const record& r);

// Drawn on stderr if that is a terminal, once the work has lasted long enough to be noticed.
class progress_bar {
public:
  progress_bar(std::string_view label, u64 total);
  ~progress_bar();
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;

  void set(u64 done);

private:
  std::string_view label_;
  u64 total_;
  bool visible_;
  std::chrono::steady_clock::time_point next_draw_;
};

// Columns of text, aligned. A heading that starts with '>' aligns its column to the right.
class table {
public:
  explicit table(std::vector<std::string> headings);
  void add(std::vector<std::string> cells);
  void print() const;

private:
  std::vector<std::vector<std::string>> rows_;
  std::vector<bool> to_right_;
};

} // namespace debug_print::tools

#endif

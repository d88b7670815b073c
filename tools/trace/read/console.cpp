#include "trace/read/console.h"

#include "format/header.h"

#include <fmt/ranges.h>

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Unicode.h>
#include <unistd.h>

#include <system_error>

namespace debug_print::tools {
namespace {

using namespace std::chrono_literals;

constexpr size_t bar_width = 30;
constexpr size_t max_column_width = 80; // a longer cell pushes only its own row out of line

bool bar_is_drawn = false;

void erase_bar() {
  if (std::exchange(bar_is_drawn, false))
    std::ignore = std::fputs("\r\033[K", stderr);
}

size_t width_of(const std::string& words) {
  const int width = llvm::sys::unicode::columnWidthUTF8(words);
  return width < 0 ? words.size() : static_cast<size_t>(width);
}

} // namespace

std::string printable(std::string_view words) {
  text_buffer out;
  write_name(out, words);
  return std::string(out.view());
}

void refuse(std::string_view message) { throw std::runtime_error(printable(message)); }

void refuse_with_errno(std::string_view action, std::string_view path) {
  refuse(fmt::format("cannot {} {}: {}", action, path, std::generic_category().message(errno)));
}

void note(std::string_view message) {
  erase_bar();
  fmt::print(stderr, "debug-print: {}\n", printable(message));
}

void write_stdout(std::string_view words) {
  erase_bar();
  if (std::fwrite(words.data(), 1, words.size(), stdout) != words.size() ||
      std::fflush(stdout) != 0)
    refuse_with_errno("write to", "stdout");
}

std::string shape_text(std::span<const i64> shape) {
  return fmt::format("({})", fmt::join(shape, ", "));
}

std::string site_label(const record& r) {
  return r.file.empty() ? "api" : fmt::format("{}:{}", base_name(r.file), r.line);
}

std::string describe_place(const record& r) {
  text_buffer out;
  write_name(out, r.name);
  out.put(" at ");
  write_origin(out, r, {true, r.launch && r.launch->device != 0});
  if (!r.file.empty())
    out.print(", pass={}", r.pass);
  return std::string(out.view());
}

progress_bar::progress_bar(std::string_view label, u64 total)
    : label_(label), total_(std::max<u64>(total, 1)), visible_(isatty(STDERR_FILENO) != 0),
      next_draw_(std::chrono::steady_clock::now() + 200ms) {}

progress_bar::~progress_bar() { erase_bar(); }

void progress_bar::set(u64 done) {
  if (!visible_ || std::chrono::steady_clock::now() < next_draw_)
    return;
  next_draw_ = std::chrono::steady_clock::now() + 100ms;
  const double share = std::min(1.0, static_cast<double>(done) / static_cast<double>(total_));
  fmt::print(stderr, "\r{} [{:<{}}] {:3.0f}%", label_,
             std::string(static_cast<size_t>(share * bar_width), '#'), bar_width, share * 100);
  bar_is_drawn = true;
}

table::table(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    to_right_.push_back(heading.starts_with('>'));
    heading.erase(0, to_right_.back() ? 1 : 0);
  }
  rows_.push_back(std::move(headings));
}

void table::add(std::vector<std::string> cells) {
  for (std::string& cell : cells)
    cell = printable(cell);
  rows_.push_back(std::move(cells));
}

void table::print() const {
  std::vector<size_t> widths(to_right_.size());
  for (const std::vector<std::string>& row : rows_)
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], std::min(width_of(row[i]), max_column_width));
  text_buffer out(write_stdout);
  for (const std::vector<std::string>& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) {
      const size_t gap = widths[i] - std::min(width_of(row[i]), widths[i]);
      out.pad(2 + (to_right_[i] ? gap : 0));
      out.put(row[i]);
      out.pad(to_right_[i] || i + 1 == row.size() ? 0 : gap);
    }
    out.put('\n');
    out.flush_if_large();
  }
  out.flush();
}

} // namespace debug_print::tools

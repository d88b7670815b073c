// Where formatters write. A long record is handed on in pieces, so that memory stays flat.
#ifndef DEBUG_PRINT_CORE_TEXT_BUFFER_H
#define DEBUG_PRINT_CORE_TEXT_BUFFER_H

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>

namespace debug_print::runtime {

class text_buffer {
public:
  // Without a consumer, the text accumulates.
  explicit text_buffer(std::function<void(std::string_view)> consumer = {})
      : consumer_(std::move(consumer)) {}

  void put(char c) { text_.push_back(c); }
  void put(std::string_view words) { std::ranges::copy(words, extend(words.size())); }
  void pad(size_t count, char c = ' ') { std::fill_n(extend(count), count, c); }

  // Adds characters for the caller to fill in.
  char* extend(size_t count) {
    text_.resize(text_.size() + count);
    return text_.end() - count;
  }

  void end_at(const char* end) { text_.resize(static_cast<size_t>(end - text_.data())); }

  template <class... Args> void print(fmt::format_string<Args...> pattern, Args&&... args) {
    fmt::format_to(fmt::appender(text_), pattern, std::forward<Args>(args)...);
  }

  void flush() {
    if (consumer_ && text_.size() != 0) {
      consumer_(view());
      text_.clear();
    }
  }
  void flush_if_large() {
    if (text_.size() >= size_t{1} << 20)
      flush();
  }

  std::string_view view() const { return {text_.data(), text_.size()}; }
  void clear() { text_.clear(); }

private:
  fmt::memory_buffer text_;
  std::function<void(std::string_view)> consumer_;
};

} // namespace debug_print::runtime

#endif

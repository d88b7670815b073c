#include "core/text.h"

#include <algorithm>
#include <cctype>

namespace debug_print::runtime {

std::string_view trim(std::string_view words) {
  constexpr std::string_view blanks = " \t\r\n";
  words.remove_prefix(std::min(words.find_first_not_of(blanks), words.size()));
  return words.substr(0, words.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> split(std::string_view words, char separator) {
  std::vector<std::string_view> pieces;
  size_t start = 0;
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < words.size(); ++i) {
    const char c = words[i];
    if (quoted) {
      i += c == '\\' ? 1 : 0;
      quoted = c != '"';
    } else if (c == '"') {
      quoted = true;
    } else if (c == '(' || c == '[' || c == '{') {
      ++depth;
    } else if (c == ')' || c == ']' || c == '}') {
      --depth;
    } else if (c == separator && depth == 0) {
      pieces.push_back(trim(words.substr(start, i - start)));
      start = i + 1;
    }
  }
  pieces.push_back(trim(words.substr(start)));
  return pieces;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(
      a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

} // namespace debug_print::runtime

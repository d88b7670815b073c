#include "core/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <cstdint>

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

size_t utf8_length(std::string_view words) {
  const auto first = static_cast<std::uint8_t>(words.front());
  const auto length = static_cast<size_t>(std::countl_one(first));
  if (length == 0)
    return 1;
  if (length == 1 || length > 4 || length > words.size())
    return 0;
  std::uint32_t point = first & (0x7FU >> length);
  for (const char c : words.substr(1, length - 1)) {
    if ((c & 0xC0) != 0x80)
      return 0;
    point = (point << 6) | (c & 0x3F);
  }
  constexpr std::array<std::uint32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = point >= 0xD800 && point <= 0xDFFF;
  return point < least[length] || point > 0x10FFFF || is_surrogate ? 0 : length;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace debug_print::runtime

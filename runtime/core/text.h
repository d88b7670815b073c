// Small helpers for the text that users write.
#ifndef DEBUG_PRINT_CORE_TEXT_H
#define DEBUG_PRINT_CORE_TEXT_H

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace debug_print::runtime {

std::string_view trim(std::string_view words);

// Splits at the separators that are outside brackets and string literals, and trims each piece.
std::vector<std::string_view> split(std::string_view words, char separator);

bool equal_ignoring_case(std::string_view a, std::string_view b);

// The bytes of the UTF-8 character that `words` starts with, or 0 if it does not start with one.
size_t utf8_length(std::string_view words);

// "1 record", "2 records"
std::string counted(std::uint64_t count, std::string_view noun);

template <class Number> std::optional<Number> to_number(std::string_view digits) {
  Number value{};
  const char* end = std::to_address(digits.end());
  const auto [stop, error] = std::from_chars(std::to_address(digits.begin()), end, value);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

} // namespace debug_print::runtime

#endif

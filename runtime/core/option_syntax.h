// How the values of options are spelled. Each parser returns whether the text was valid.
#ifndef DEBUG_PRINT_CORE_OPTION_SYNTAX_H
#define DEBUG_PRINT_CORE_OPTION_SYNTAX_H

#include "core/options.h"
#include "core/text.h"

#include <algorithm>
#include <limits>

namespace debug_print::runtime {

template <class Value>
bool parse_choice(std::string_view word, Value& into,
                  std::initializer_list<std::pair<std::string_view, Value>> choices) {
  const auto* found = std::ranges::find_if(
      choices, [&](const auto& choice) { return equal_ignoring_case(word, choice.first); });
  if (found != choices.end())
    into = found->second;
  return found != choices.end();
}

template <class Number>
bool parse_number(std::string_view digits, Number& into, Number least,
                  Number most = std::numeric_limits<Number>::max()) {
  const std::optional<Number> value = to_number<Number>(digits);
  into = value.value_or(into);
  return value && least <= *value && *value <= most;
}

bool parse_switch(std::string_view word, bool& into);
bool parse_path(std::string_view word, std::string& into);
bool parse_names(std::string_view list, std::vector<std::string>& into);
bool parse_count(std::string_view word, u64& into, u64 least);
bool parse_ranges(std::string_view list, range_filter& into);
bool parse_places(std::string_view list, place_filter& into);
bool parse_slices(std::string_view list, std::vector<slice>& into);
bool parse_size(std::string_view word, u64& into);
bool parse_trigger(std::string_view list, trigger_rule& into);
bool parse_signal(std::string_view word, int& into);

} // namespace debug_print::runtime

#endif

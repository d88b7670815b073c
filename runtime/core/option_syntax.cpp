#include "core/option_syntax.h"

#include <bit>
#include <cmath>
#include <csignal>

namespace debug_print::runtime {
namespace {

using std::string_view;

// A script that builds a list often leaves a comma over.
bool parse_each(string_view list, const auto& parse) {
  std::vector<string_view> words = split(list, ',');
  std::erase(words, "");
  return !words.empty() && std::ranges::all_of(words, parse);
}

bool add_range(string_view word, range_filter& into) {
  range r{0, no_limit};
  const std::vector<string_view> ends = split(word, '-');
  const bool open_ended = ends.size() == 2 && ends[1].empty();
  if (!equal_ignoring_case(word, "all") &&
      !(ends.size() <= 2 && parse_number<u64>(ends.front(), r.first, 0) &&
        (open_ended || parse_number(ends.back(), r.last, r.first))))
    return false;
  if (into.count == max_ranges)
    return false;
  into.ranges[into.count++] = r;
  return true;
}

bool add_point(string_view word, place_filter& into) {
  const std::vector<string_view> parts = split(word.substr(1, word.size() - 2), ',');
  std::array<u32, 3> point{};
  for (size_t i = 0; i < parts.size(); ++i)
    if (i == point.size() || !parse_number<u32>(parts[i], point[i], 0))
      return false;
  into.points.push_back(point);
  return true;
}

bool parse_slice(string_view word, slice& into) {
  constexpr i64 far = std::numeric_limits<i64>::max();
  const std::vector<string_view> parts = split(word, ':');
  const auto bound = [&](size_t i, i64& value) {
    return i >= parts.size() || parts[i].empty() || parse_number(parts[i], value, -far);
  };
  if (parts.size() > 3 || word.empty() || !bound(2, into.step) || into.step == 0)
    return false;
  if (into.step < 0)
    into = {far, -far, into.step};
  if (!bound(0, into.start) || !bound(1, into.stop))
    return false;
  if (parts.size() == 1) // an index keeps its axis, so that the header still describes the values
    into.stop = into.start == -1 || into.start == far ? far : into.start + 1;
  return true;
}

bool add_offence(string_view word, trigger_rule& into) {
  constexpr u64 largest_finite = (u64{0x7ff} << 52) - 1;
  const auto is = [&](string_view choice) { return equal_ignoring_case(word, choice); };
  const std::vector<string_view> sides = split(word, '>');
  const std::optional<double> bound = sides.size() == 2 && equal_ignoring_case(sides[0], "abs")
                                          ? to_number<double>(sides[1])
                                          : std::nullopt;
  const bool is_bound = bound && bit_copy<u64>(*bound) <= largest_finite;
  if (is_bound || is("inf") || is("nonfinite"))
    into.bound = std::min(into.bound, is_bound ? bit_copy<u64>(*bound) : largest_finite);
  into.on_nan = into.on_nan || is("nan") || is("nonfinite");
  into.checks_unwritten = into.checks_unwritten || is("all");
  const bool offends = is_bound || is("inf") || is("nonfinite") || is("nan");
  into.active = into.active || offends;
  return offends || is("all");
}

} // namespace

bool parse_switch(string_view word, bool& into) {
  return parse_choice(word, into,
                      {{"1", true},
                       {"on", true},
                       {"true", true},
                       {"yes", true},
                       {"0", false},
                       {"off", false},
                       {"false", false},
                       {"no", false}});
}

// Whoever writes DEBUG_PRINT_TRACE=1 does not mean a file called 1.
bool parse_path(string_view word, std::string& into) {
  bool ignored = false;
  into = word;
  return !parse_switch(word, ignored);
}

bool parse_names(string_view list, std::vector<std::string>& into) {
  into = {std::string(list)}; // a title may hold commas
  for (const string_view glob : split(list, ',')) {
    if (!glob.empty() && glob != list)
      into.emplace_back(glob);
    if (glob.starts_with("./"))
      into.emplace_back(glob.substr(2));
  }
  return true;
}

bool parse_count(string_view word, u64& into, u64 least) {
  // "1e6" is a count, but "1.000" might be a thousand.
  if (const double value = to_number<double>(word).value_or(-1);
      word.find_first_of("eE") != string_view::npos && value >= 0 && value <= 0x1p53) {
    into = static_cast<u64>(value);
    return into >= least && std::floor(value) == value;
  }
  return parse_choice(word, into, {{"none", no_limit}, {"all", no_limit}}) ||
         parse_number(word, into, least);
}

bool parse_ranges(string_view list, range_filter& into) {
  range_filter given{true, 0, {}};
  if (!parse_each(list, [&](auto word) { return add_range(word, given); }))
    return false;
  const std::span ranges(given.ranges, given.count);
  std::ranges::sort(ranges, {}, &range::first);
  into = {true, 0, {}};
  for (const range& next : ranges)
    if (into.count != 0 && next.first <= into.ranges[into.count - 1].last)
      into.ranges[into.count - 1].last = std::max(into.ranges[into.count - 1].last, next.last);
    else
      into.ranges[into.count++] = next;
  return true;
}

bool parse_places(string_view list, place_filter& into) {
  into = {{true, 0, {}}, {}};
  const auto add = [&](string_view word) {
    const bool is_point = word.starts_with('(') && word.ends_with(')');
    return is_point ? add_point(word, into) : add_range(word, into.linear);
  };
  return parse_each(list, add) && into.linear.count + into.points.size() <= max_ranges;
}

bool parse_slices(string_view list, std::vector<slice>& into) {
  if (list.starts_with('[') && list.ends_with(']'))
    list = list.substr(1, list.size() - 2);
  into.clear();
  std::vector<string_view> words = split(list, ',');
  if (words.back() == "...") // anywhere else, its meaning would depend on the tensor's rank
    words.pop_back();
  for (const string_view word : words)
    if (!parse_slice(word, into.emplace_back()))
      return false;
  return into.size() <= max_rank;
}

bool parse_size(string_view word, u64& into) {
  const size_t digits = std::min(word.find_first_not_of("0123456789"), word.size());
  const string_view unit = trim(word.substr(digits));
  int shift = 0;
  u64 count = 0;
  const bool known_unit =
      unit.empty() || (parse_choice(unit.substr(0, 1), shift, {{"k", 10}, {"m", 20}, {"g", 30}}) &&
                       (unit.size() == 1 || equal_ignoring_case(unit.substr(1), "b") ||
                        equal_ignoring_case(unit.substr(1), "ib")));
  if (!known_unit || !parse_number<u64>(word.substr(0, digits), count, 1, (u64{4} << 30) >> shift))
    return false;
  into = std::bit_ceil(count << shift);
  return count << shift >= 4096;
}

bool parse_trigger(string_view list, trigger_rule& into) {
  into = {};
  return parse_each(list, [&](auto word) { return add_offence(word, into); }) && into.active;
}

bool parse_signal(string_view word, int& into) {
  word.remove_prefix(equal_ignoring_case(word.substr(0, 3), "sig") ? 3 : 0);
  return parse_choice(
      word, into,
      {{"usr1", SIGUSR1}, {"usr2", SIGUSR2}, {"hup", SIGHUP}, {"quit", SIGQUIT}, {"urg", SIGURG}});
}

} // namespace debug_print::runtime

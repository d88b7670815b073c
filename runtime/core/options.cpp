#include "core/options.h"

#include "core/option_syntax.h"
#include "core/spelling.h"
#include "core/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>

namespace debug_print::runtime {
namespace {

using std::string_view;

constexpr string_view places =
    "`all`, or up to 8 numbers, ranges and points, as in `3,8-31,64-,(1,2,0)`";
constexpr string_view numbers = "`all`, or up to 8 numbers and ranges, as in `3,8-31,64-`";

constexpr std::array table{
    option_spec{"DEBUG_PRINT", "1", "`0` or `1`", "`0` turns everything off",
                [](string_view v, option_values& o) { return parse_switch(v, o.enabled); },
                option_kind::on_off},
    option_spec{"DEBUG_PRINT_NAME", "", "globs, separated by commas",
                "only sites whose name, title or `file:line` matches",
                [](string_view v, option_values& o) { return parse_names(v, o.names); },
                option_kind::list},
    option_spec{"DEBUG_PRINT_BLOCK", "", places, "the blocks that dump",
                [](string_view v, option_values& o) { return parse_places(v, o.blocks); },
                option_kind::list},
    option_spec{"DEBUG_PRINT_THREAD", "", places, "the threads that dump",
                [](string_view v, option_values& o) { return parse_places(v, o.threads); },
                option_kind::list},
    option_spec{"DEBUG_PRINT_LAUNCH", "", numbers,
                "only these launches of each kernel, or replays of each graph, from 0",
                [](string_view v, option_values& o) { return parse_ranges(v, o.launches); },
                option_kind::list},
    option_spec{
        "DEBUG_PRINT_HIT", "", numbers, "only these passes of a thread through a site, from 0",
        [](string_view v, option_values& o) { return parse_ranges(v, o.hits); }, option_kind::list},
    option_spec{"DEBUG_PRINT_RANK", "", numbers, "only these ranks of a distributed job",
                [](string_view v, option_values& o) { return parse_ranges(v, o.ranks); },
                option_kind::list},
    option_spec{"DEBUG_PRINT_STEP", "", numbers, "only these steps, as the program names them",
                [](string_view v, option_values& o) { return parse_ranges(v, o.steps); },
                option_kind::list},
    option_spec{"DEBUG_PRINT_SLICE", "",
                "NumPy's slices, such as `0:4,::2`, with `...` only at the end",
                "only these elements, starting from the first axis",
                [](string_view v, option_values& o) { return parse_slices(v, o.slices); }},
    option_spec{"DEBUG_PRINT_LIMIT", "100", "a whole number from 1, or `none`",
                "records printed for each site and launch; the rest are counted",
                [](string_view v, option_values& o) { return parse_count(v, o.limit, 1); }},
    option_spec{"DEBUG_PRINT_FORMAT", "nested",
                "`nested`, `compact`, `meta`, `stats`, `hex`, `heat`, `banks` or `json`",
                "how records are written",
                [](string_view v, option_values& o) {
                  return parse_choice(v, o.format,
                                      {{"nested", text_format::nested},
                                       {"compact", text_format::compact},
                                       {"meta", text_format::meta},
                                       {"stats", text_format::stats},
                                       {"hex", text_format::hex},
                                       {"heat", text_format::heat},
                                       {"banks", text_format::banks},
                                       {"json", text_format::json}});
                }},
    option_spec{"DEBUG_PRINT_PRECISION", "4", "0 to 30, or `exact`",
                "decimals; `exact` gives the shortest text that reads back as the same value",
                [](string_view v, option_values& o) {
                  return parse_choice(v, o.precision, {{"exact", exact_precision}}) ||
                         parse_number(v, o.precision, 0, 30);
                }},
    option_spec{"DEBUG_PRINT_THRESHOLD", "1000", "a whole number, or `none`",
                "a tensor with more elements is elided",
                [](string_view v, option_values& o) { return parse_count(v, o.threshold, 0); }},
    option_spec{
        "DEBUG_PRINT_EDGE", "3", "1 to 1000000", "elements shown at each end of an elided axis",
        [](string_view v, option_values& o) { return parse_number<i64>(v, o.edge, 1, 1000000); }},
    option_spec{
        "DEBUG_PRINT_TRIGGER", "",
        "one or more of `nan`, `inf`, `nonfinite` and `abs>65504`, with commas, and perhaps `,all`",
        "every thread checks its values, and only offenders print; `all` includes storage "
        "that may be unwritten",
        [](string_view v, option_values& o) { return parse_trigger(v, o.trigger); },
        option_kind::list},
    option_spec{
        "DEBUG_PRINT_STOP", "0", "`0` or `1`",
        "end the program, with status 1, after the trigger's first record or a hang's report",
        [](string_view v, option_values& o) { return parse_switch(v, o.stops); },
        option_kind::on_off},
    option_spec{
        "DEBUG_PRINT_HANG", "", "a number of seconds, from 0.01",
        "say where each warp is when a launch has run this long, or faults",
        [](string_view v, option_values& o) { return parse_number(v, o.hang_seconds, 0.01); }},
    option_spec{"DEBUG_PRINT_SIGNAL", "", "`USR1`, `USR2`, `HUP`, `QUIT` or `URG`",
                "say where each warp is when the process gets this signal, or a launch faults",
                [](string_view v, option_values& o) { return parse_signal(v, o.signal); }},
    option_spec{"DEBUG_PRINT_CRUMBS", "device", "`device` or `host`",
                "where warps leave their breadcrumbs; `host` is slow, but can always be read",
                [](string_view v, option_values& o) {
                  return parse_choice(v, o.crumbs_on_host, {{"device", false}, {"host", true}});
                }},
    option_spec{"DEBUG_PRINT_LAST", "", "a whole number from 1",
                "keep this many records, and give them only at a hang, a fault or a trigger",
                [](string_view v, option_values& o) {
                  return parse_count(v, o.last, 1) && o.last != no_limit;
                }},
    option_spec{"DEBUG_PRINT_OWNERS", "0", "`0` or `1`",
                "show which thread holds each element of a gathered tensor",
                [](string_view v, option_values& o) { return parse_switch(v, o.owners); },
                option_kind::on_off},
    option_spec{"DEBUG_PRINT_SITES", "0", "`0` or `1`",
                "at exit, list each site as printed, filtered out or not reached",
                [](string_view v, option_values& o) { return parse_switch(v, o.list_sites); },
                option_kind::on_off},
    option_spec{"DEBUG_PRINT_OUTPUT", "stdout", "`stdout`, `stderr` or a file",
                "where text goes; in a file's name, `%r` is the rank and `%p` the process",
                [](string_view v, option_values& o) {
                  o.output_is_set = true;
                  return parse_choice<std::string>(v, o.output,
                                                   {{"stdout", "stdout"}, {"stderr", "stderr"}}) ||
                         parse_path(v, o.output);
                },
                option_kind::path},
    option_spec{
        "DEBUG_PRINT_TRACE", "", "a file name, which may hold `%r` and `%p`",
        "store whole tensors there; text is then printed only if `DEBUG_PRINT_OUTPUT` is set",
        [](string_view v, option_values& o) { return parse_path(v, o.trace); }, option_kind::path},
    option_spec{"DEBUG_PRINT_BUFFER", "16M", "a whole number of `K`, `M` or `G`, from `4K` to `4G`",
                "the size of each device's ring, rounded up to a power of two",
                [](string_view v, option_values& o) { return parse_size(v, o.buffer_bytes); }},
    option_spec{"DEBUG_PRINT_OVERFLOW", "wait", "`wait` or `drop`",
                "what a thread does when the ring is full; drops are counted",
                [](string_view v, option_values& o) {
                  return parse_choice(v, o.drop_when_full, {{"wait", false}, {"drop", true}});
                }},
};

std::string complain_of_name(string_view variable) {
  const size_t stem = table[0].variable.size();
  std::vector<std::string> known;
  for (const option_spec& other : std::span(table).subspan(1))
    known.emplace_back(other.variable.substr(stem));
  const std::string hint = did_you_mean(variable.substr(std::min(stem, variable.size())), known);
  return fmt::format(
      "{} is not an option{}", variable,
      hint.empty() ? fmt::format("; DEBUG_PRINT may be followed by {}", fmt::join(known, ", "))
                   : hint);
}

} // namespace

range_filter place_filter::within(const u32 (&extents)[3]) const {
  range_filter result = linear;
  for (const auto& [x, y, z] : points) {
    const u64 index = (((u64{z} * extents[1]) + y) * extents[0]) + x;
    if (x < extents[0] && y < extents[1] && z < extents[2])
      result.ranges[result.count++] = {index, index};
  }
  return result;
}

option_values option_values::defaults() {
  option_values options;
  for (const option_spec& spec : table)
    if (!spec.fallback.empty())
      spec.parse(spec.fallback, options);
  options.output_is_set = false;
  return options;
}

name_subjects::name_subjects(string_view title, string_view source_text, string_view file, u32 line)
    : name(title), expression(source_text), place(fmt::format("{}:{}", base_name(file), line)),
      full_place(fmt::format("{}:{}", file, line)), file_name(base_name(file)), file_path(file) {}

bool name_subjects::match(const std::string& glob) const {
  // A name such as a[i] is not its own glob, but is what a user would type.
  return std::ranges::any_of(std::array{&name, &expression, &place, &full_place, &file_name},
                             [&](const std::string* subject) {
                               return glob == *subject ||
                                      fnmatch(glob.c_str(), subject->c_str(), 0) == 0;
                             }) ||
         glob == file_path;
}

bool option_values::wants_name(string_view name, string_view expression, string_view file,
                               u32 line) const {
  if (names.empty())
    return true;
  const name_subjects subjects(name, expression, file, line);
  return std::ranges::any_of(names, [&](const std::string& glob) { return subjects.match(glob); });
}

bool option_values::filters_anything() const {
  return !names.empty() || blocks.linear.active || threads.linear.active || launches.active ||
         hits.active;
}

bool option_values::elides() const {
  return trace.empty() && format != text_format::compact && format != text_format::heat &&
         format != text_format::json;
}

selection option_values::needed_elements(bool for_trigger) const {
  selection needed;
  needed.reads_elements = !trace.empty() || format != text_format::meta;
  needed.edge = edge;
  needed.wants_banks =
      format == text_format::banks && trace.empty() && !trigger.active && !history_trigger.active;
  if (elides())
    needed.threshold = format == text_format::stats ? 1 : threshold;
  if (for_trigger || history_trigger.active) {
    needed.reads_elements = true;
    needed.threshold = no_limit;
  }
  needed.sliced = !slices.empty();
  std::ranges::copy(slices, std::begin(needed.slices));
  return needed;
}

std::string option_spec::flag() const {
  if (variable == table[0].variable)
    return "--enabled";
  std::string name(variable.substr(table[0].variable.size()));
  for (char& c : name)
    c = c == '_' ? '-' : static_cast<char>(std::tolower(c));
  return "-" + name;
}

std::string option_spec::plain_allowed() const {
  std::string plain(allowed);
  std::erase(plain, '`');
  return plain;
}

std::span<const option_spec> option_table() { return table; }

std::optional<std::string> set_option(option_values& options, string_view variable,
                                      string_view value) {
  const auto* spec = std::ranges::find(table, variable, &option_spec::variable);
  if (spec == table.end())
    return complain_of_name(variable);
  value = trim(value);
  option_values changed = options;
  if (changed.history_trigger.active)
    changed.trigger = std::exchange(changed.history_trigger, {});
  if (!value.empty() && !spec->parse(value, changed))
    return fmt::format("{}={} is not valid; it takes {}", variable, value, spec->plain_allowed());
  // Under a trigger kernels send only offenders, and nothing would lead up to one.
  if (changed.last != 0 && changed.trigger.active)
    changed.history_trigger = std::exchange(changed.trigger, {});
  options = std::move(changed);
  return std::nullopt;
}

option_values read_options(const char* const* environment, std::vector<std::string>& complaints) {
  option_values options = option_values::defaults();
  for (; *environment != nullptr; ++environment) {
    const string_view entry = *environment;
    const size_t equals = entry.find('=');
    const string_view variable = entry.substr(0, equals);
    if (equals == string_view::npos ||
        (variable != "DEBUG_PRINT" && !variable.starts_with("DEBUG_PRINT_")))
      continue;
    // Those of the project's own build, and the compiler's, are not ours.
    if (variable.starts_with("DEBUG_PRINT_DEV_") || variable == "DEBUG_PRINT_ADD")
      continue;
    if (const auto complaint = set_option(options, variable, entry.substr(equals + 1)))
      complaints.push_back("ignored: " + *complaint);
  }
  return options;
}

} // namespace debug_print::runtime

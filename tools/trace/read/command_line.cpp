#include "trace/read/command_line.h"

#include "core/spelling.h"
#include "core/text.h"

#include <getopt.h>
#include <unistd.h>

#include <algorithm>

namespace debug_print::tools {
namespace {

constexpr std::array filter_names{"name", "block", "thread", "launch",
                                  "hit",  "rank",  "step",   "slice"};
constexpr std::array text_names{"format", "precision", "threshold", "edge", "owners", "limit"};
constexpr int first_long_code = 256;

std::string variable_for(std::string name) {
  std::ranges::transform(name, name.begin(), [](u8 c) { return std::toupper(c); });
  return "DEBUG_PRINT_" + name;
}

flag flag_from_table(const char* name) {
  const auto specs = option_table();
  return {name, "VALUE",
          std::ranges::find(specs, variable_for(name), &option_spec::variable)->allowed};
}

std::vector<flag> all_flags(const command_syntax& syntax) {
  std::vector<flag> flags = syntax.flags;
  for (const char* name : filter_names)
    flags.push_back(flag_from_table(name));
  flags.push_back(
      {"at", "VALUE", "init, exit, write, sync, wait, argument or statement, with commas"});
  flags.push_back({"codes", "", "add NAME.codes and NAME.scales for each tensor with scales"});
  if (syntax.prints_records)
    for (const char* name : text_names)
      flags.push_back(flag_from_table(name));
  flags.push_back({"help", "", "show this"});
  return flags;
}

void print_help(const command_syntax& syntax, const std::vector<flag>& flags) {
  std::string help = fmt::format("usage: debug-print {}\n\n", syntax.usage);
  for (const flag& f : flags) {
    const std::string_view short_form = std::string_view(f.name) == "output" ? "-o, " : "";
    help += fmt::format("  {:<20} {}\n", fmt::format("{}--{} {}", short_form, f.name, f.value),
                        f.meaning);
  }
  std::erase(help, '`');
  write_stdout(help);
}

std::vector<moment> parse_moments(std::string_view list) {
  constexpr std::array all{moment::statement, moment::init, moment::exit,    moment::write,
                           moment::sync,      moment::wait, moment::argument};
  std::vector<moment> moments;
  for (const std::string_view word : split(list, ',')) {
    const auto* found = std::ranges::find_if(all, [&](moment when) {
      return equal_ignoring_case(word, when == moment::statement ? "statement" : name_of(when));
    });
    if (found == all.end())
      refuse(fmt::format(
          "--at={} is not valid; it takes init, exit, write, sync, argument or statement", list));
    moments.push_back(*found);
  }
  return moments;
}

option_values starting_options(const command_syntax& syntax) {
  if (!syntax.prints_records)
    return option_values::defaults();
  std::vector<std::string> complaints;
  option_values options = read_options(environ, complaints);
  for (const std::string& complaint : complaints)
    note(complaint);
  options.output = "stdout";
  if (std::getenv("DEBUG_PRINT_LIMIT") == nullptr)
    options.limit = no_limit;
  return options;
}

void set_from_flag(option_values& options, const std::string& name, std::string_view value) {
  if (const auto complaint = set_option(options, variable_for(name), value))
    refuse(fmt::format("--{}{}", name, complaint->substr(variable_for(name).size())));
}

// A filter's first flag replaces its variable, and later ones add to the list in `so_far`.
void add_filter(option_values& options, const std::string& name, std::string_view value,
                std::string& so_far) {
  if (value.empty())
    return;
  const bool is_repeated = !so_far.empty();
  if (is_repeated && name == "slice")
    refuse("--slice is given twice; give it once, with commas between the axes");
  so_far += fmt::format("{}{}", is_repeated ? "," : "", value);
  if (is_repeated && name == "name") { // not joined, since each may be a title with commas
    const std::vector<std::string> earlier = options.names;
    set_from_flag(options, name, value);
    options.names.insert(options.names.end(), earlier.begin(), earlier.end());
  } else {
    set_from_flag(options, name, so_far);
  }
}

void apply(command_line& line, const command_syntax& syntax, const flag& f, const char* value,
           std::map<std::string, std::string>& filter_lists) {
  const std::string name = f.name;
  if (std::ranges::find(syntax.flags, f.name, &flag::name) != syntax.flags.end()) {
    line.flags[name].emplace_back(value);
  } else if (name == "codes") {
    line.filters.with_parts = true;
  } else if (name == "at") {
    std::ranges::copy(parse_moments(value), std::back_inserter(line.filters.moments));
  } else if (std::ranges::find(filter_names, name) != filter_names.end()) {
    add_filter(line.filters.options, name, trim(value), filter_lists[name]);
  } else {
    set_from_flag(line.filters.options, name, value);
  }
}

[[noreturn]] void refuse_flag(std::string_view word, const std::vector<flag>& flags) {
  const std::string_view typed = word.substr(0, word.find('='));
  std::vector<std::string> known;
  for (const flag& f : flags)
    if (known.emplace_back(fmt::format("--{}", f.name)) == typed)
      refuse(fmt::format("{} takes no value", typed));
  const std::string hint = did_you_mean(typed, known);
  refuse(fmt::format("{} is not a flag of this command{}", typed,
                     hint.empty() ? "; see --help" : hint));
}

} // namespace

std::optional<std::string> command_line::value_of(std::string_view name) const {
  const auto found = flags.find(name);
  return found == flags.end() ? std::nullopt : std::optional(found->second.back());
}

arguments command_line::values_of(std::string_view name) const {
  const auto found = flags.find(name);
  return found == flags.end() ? arguments() : found->second;
}

std::optional<command_line> parse_command_line(const command_syntax& syntax, arguments args) {
  const std::vector<flag> flags = all_flags(syntax);
  std::vector<::option> long_options;
  std::string short_options = "-:h"; // operands come in order, and the messages are ours
  for (const flag& f : flags) {
    long_options.push_back({f.name, f.value.empty() ? no_argument : required_argument, nullptr,
                            first_long_code + static_cast<int>(long_options.size())});
    short_options += std::string_view(f.name) == "output" ? "o:" : "";
  }
  long_options.push_back({});

  args.insert(args.begin(), "debug-print");
  std::vector<char*> argv;
  for (std::string& arg : args)
    argv.push_back(arg.data());
  command_line line{{}, {starting_options(syntax), {}}, {}};
  std::map<std::string, std::string> filter_lists;
  for (optind = 0;;) {
    const auto current = static_cast<size_t>(std::max(optind, 1));
    const int code = getopt_long(static_cast<int>(argv.size()), argv.data(), short_options.c_str(),
                                 long_options.data(), nullptr);
    if (code == -1)
      break;
    if (code == 'h' || std::cmp_equal(code - first_long_code, flags.size() - 1)) {
      print_help(syntax, flags);
      return std::nullopt;
    }
    if (code == 1)
      line.operands.emplace_back(optarg);
    else if (code == 'o')
      line.flags["output"].emplace_back(optarg);
    else if (code >= first_long_code)
      apply(line, syntax, flags[static_cast<size_t>(code - first_long_code)],
            optarg == nullptr ? "" : optarg, filter_lists);
    else if (code == ':')
      refuse(fmt::format("{} needs a value; see --help", args[current]));
    else
      refuse_flag(args[current], flags);
  }
  line.operands.insert(line.operands.end(), args.begin() + optind, args.end());
  if (line.operands.size() < syntax.least_operands || line.operands.size() > syntax.most_operands)
    refuse(fmt::format("usage: debug-print {}", syntax.usage));
  return line;
}

} // namespace debug_print::tools

// The arguments of a trace command. Its filters and formats are rows of the runtime's option table.
#ifndef DEBUG_PRINT_TOOLS_TRACE_READ_COMMAND_LINE_H
#define DEBUG_PRINT_TOOLS_TRACE_READ_COMMAND_LINE_H

#include "base/commands.h"
#include "core/options.h"
#include "trace/read/console.h"

#include <map>

namespace debug_print::tools {

struct flag {
  const char* name;
  std::string_view value; // its placeholder in the help; empty for a switch
  std::string_view meaning;
};

struct command_syntax {
  std::string_view usage;
  size_t least_operands;
  size_t most_operands;
  std::vector<flag> flags;
  // Whether it takes the options that shape text, and reads them all from the environment too.
  bool prints_records = false;
};

struct record_filters {
  option_values options;
  std::vector<moment> moments;       // none means all
  std::optional<bool> replayed = {}; // keeps only the records of graphs' replays, or only the rest
  bool with_parts = false;           // adds the codes and the scales of scaled tensors
};

struct command_line {
  arguments operands;
  record_filters filters;
  std::map<std::string, arguments, std::less<>> flags; // the command's own

  // The last, if the flag is repeated.
  std::optional<std::string> value_of(std::string_view name) const;
  arguments values_of(std::string_view name) const;
  bool has(std::string_view name) const { return flags.contains(name); }
};

// None if the help was asked for, and has been printed.
std::optional<command_line> parse_command_line(const command_syntax& syntax, arguments args);

} // namespace debug_print::tools

#endif

// debug-print options: the runtime's table of options, as text or as the manual's table.
#include "core/options.h"

#include "base/commands.h"

#include <fmt/format.h>

namespace debug_print::tools {

int run_options(const arguments& args) {
  const bool markdown = args == arguments{"--markdown"};
  if (!markdown && !args.empty())
    return fail("usage: debug-print options [--markdown]");
  if (markdown)
    fmt::print("| variable | values | default | meaning |\n| --- | --- | --- | --- |\n");
  for (const runtime::option_spec& spec : runtime::option_table()) {
    if (markdown) {
      fmt::print("| `{}` | {} | {} | {} |\n", spec.variable, spec.allowed,
                 spec.fallback.empty() ? "" : fmt::format("`{}`", spec.fallback), spec.meaning);
      continue;
    }
    std::string entry =
        fmt::format("{}{}{}\n    {}\n    takes {}\n", spec.variable,
                    spec.fallback.empty() ? "" : "=", spec.fallback, spec.meaning, spec.allowed);
    std::erase(entry, '`');
    fmt::print("{}", entry);
  }
  return 0;
}

} // namespace debug_print::tools

#include "command_line/added_sites.h"

#include "add/Pattern.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <cstdlib>
#include <stdexcept>

namespace debug_print::tools {
namespace {

std::string lines_of(const std::string& list, const std::string& origin) {
  llvm::Expected<std::vector<plugin::Pattern>> patterns = plugin::parsePatternList(list);
  if (!patterns)
    throw std::runtime_error(origin + ": " + llvm::toString(patterns.takeError()));
  std::string lines;
  for (const plugin::Pattern& pattern : *patterns)
    lines += (lines.empty() ? "" : "\n") + pattern.Text;
  return lines;
}

std::string patterns_for_waits(llvm::StringRef places) {
  std::string list;
  for (const llvm::StringRef place : llvm::split(places, ';')) {
    if (llvm::Error failure = plugin::parseWhere(place).takeError())
      throw std::runtime_error("--add-waits: " + llvm::toString(std::move(failure)));
    list += (place + ":" + plugin::WaitsName + ";").str();
  }
  return list;
}

} // namespace

arguments take_added_sites(const arguments& args) {
  auto next = args.begin();
  for (; next != args.end(); ++next) {
    const std::string flag = next->substr(0, next->find('='));
    if (flag != "--add" && flag != "--add-waits")
      break;
    std::string list = next->substr(std::min(next->size(), flag.size() + 1));
    if (*next == flag && next + 1 != args.end())
      list = *++next;
    if (list.empty())
      throw std::runtime_error(
          flag == "--add" ? "--add needs a pattern, as in --add 'softmax*:row_max'"
                          : "--add-waits needs a function or a file, as in --add-waits attn.cu");
    const std::string earlier = added_sites();
    list = lines_of(flag == "--add" ? list : patterns_for_waits(list), flag);
    setenv(plugin::AddVariable, fmt::format("{}\n{}", earlier, list).c_str(), 1);
  }
  return {next, args.end()};
}

std::string added_sites() {
  const char* const list = std::getenv(plugin::AddVariable);
  if (list == nullptr)
    return "";
  // A later stage may run in another folder.
  std::string lines = lines_of(list, plugin::AddVariable);
  setenv(plugin::AddVariable, lines.c_str(), 1);
  return lines;
}

arguments added_site_flags() {
  arguments flags;
  const std::string lines = added_sites();
  for (const llvm::StringRef line : llvm::split(lines, '\n'))
    if (!line.empty())
      flags.push_back((plugin::PluginArgumentFlag + plugin::AddArgument + line).str());
  return flags;
}

} // namespace debug_print::tools

#include "process/name_filter.h"

#include "core/spelling.h"
#include "core/text.h"

#include <fmt/format.h>

namespace debug_print::runtime {
namespace {

constexpr size_t max_seen = 20000; // titles may be endlessly many

} // namespace

name_filter::name_filter(std::vector<std::string> globs) : globs_(std::move(globs)) {
  if (!globs_.empty())
    unmatched_ = split(globs_.front(), ',');
  std::erase(unmatched_, "");
}

bool name_filter::passes(const name_subjects& subjects) {
  bool any = globs_.empty();
  for (const std::string& glob : globs_) {
    if (!subjects.match(glob))
      continue;
    any = true;
    std::erase_if(unmatched_, [&](std::string_view typed) {
      return glob == globs_.front() || glob == typed.substr(typed.starts_with("./") ? 2 : 0) ||
             glob == typed;
    });
  }
  if (!all_have_matched() && seen_.size() < max_seen)
    for (const std::string* name :
         {&subjects.name, &subjects.expression, &subjects.place, &subjects.file_name})
      seen_.insert(*name);
  return any;
}

std::vector<std::string> name_filter::complaints() const {
  const std::vector<std::string> known(seen_.begin(), seen_.end());
  std::vector<std::string> lines;
  lines.reserve(unmatched_.size());
  for (const std::string_view glob : unmatched_)
    lines.push_back(
        fmt::format("'{}' in DEBUG_PRINT_NAME matched nothing{}", glob, did_you_mean(glob, known)));
  return lines;
}

} // namespace debug_print::runtime

#include "format/text_limit.h"

#include "core/options.h"
#include "core/text.h"
#include "core/value_text.h"

namespace debug_print::runtime {

bool text_limit::admits(const record& r) {
  if (limit_ == no_limit || r.file.empty()) // an explicit call stands for many sites
    return true;
  const bool in_kernel = r.launch && !r.launch->kernel.empty();
  const launch_key launch{r.process_rank, in_kernel ? r.launch->kernel : "",
                          in_kernel ? r.launch->number : 0,
                          r.launch ? r.launch->replay : std::nullopt};
  if (seen_[launch][{r.site, r.line, r.when, r.expression}]++ < limit_)
    return true;
  ++withheld_[{r.file, r.line, r.expression}];
  return false;
}

void text_limit::forget(const launch_origin& launch, std::optional<int> rank) {
  seen_.erase({rank, launch.kernel, launch.number, launch.replay});
}

std::vector<std::string> text_limit::take_report() {
  std::vector<std::string> lines;
  for (const auto& [site, count] : std::exchange(withheld_, {})) {
    const auto& [file, line, name] = site;
    lines.push_back(fmt::format(
        "DEBUG_PRINT_LIMIT={} withheld the text of {} of {} ({}:{}); the trace has them", limit_,
        counted(count, "record"), name, base_name(file), line));
  }
  return lines;
}

} // namespace debug_print::runtime

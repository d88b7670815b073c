// DEBUG_PRINT_NAME, with a memory of which globs have matched, and of what the others might mean.
#ifndef DEBUG_PRINT_PROCESS_NAME_FILTER_H
#define DEBUG_PRINT_PROCESS_NAME_FILTER_H

#include "core/options.h"

#include <set>

namespace debug_print::runtime {

// Not thread-safe.
class name_filter {
public:
  explicit name_filter(std::vector<std::string> globs);

  bool passes(const name_subjects& subjects);
  bool all_have_matched() const { return unmatched_.empty(); }

  // A line for each glob that has matched nothing.
  std::vector<std::string> complaints() const;

private:
  std::vector<std::string> globs_; // as in option_values
  std::vector<std::string_view> unmatched_;
  std::set<std::string> seen_;
};

} // namespace debug_print::runtime

#endif

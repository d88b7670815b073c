// DEBUG_PRINT_LIMIT for records that have all been taken: those in a trace, or bound for one.
#ifndef DEBUG_PRINT_FORMAT_TEXT_LIMIT_H
#define DEBUG_PRINT_FORMAT_TEXT_LIMIT_H

#include "core/record.h"

#include <map>

namespace debug_print::runtime {

class text_limit {
public:
  explicit text_limit(u64 limit) : limit_(limit) {}

  // Counts the record, and returns whether to print it.
  bool admits(const record& r);

  void forget(const launch_origin& launch, std::optional<int> rank);

  // A line for each site that had records withheld since the last call.
  std::vector<std::string> take_report();

private:
  using launch_key = std::tuple<std::optional<int>, std::string, u32, std::optional<u32>>;
  using place_key = std::tuple<u64, u32, moment, std::string>;

  u64 limit_;
  std::map<launch_key, std::map<place_key, u64>> seen_;
  std::map<std::tuple<std::string, u32, std::string>, u64> withheld_; // by file, line and name
};

} // namespace debug_print::runtime

#endif

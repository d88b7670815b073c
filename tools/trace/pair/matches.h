// Which records stand for which: what is asked of the two matchers, and what they answer.
#ifndef DEBUG_PRINT_TOOLS_TRACE_PAIR_MATCHES_H
#define DEBUG_PRINT_TOOLS_TRACE_PAIR_MATCHES_H

#include "trace/arrays/array_file.h"
#include "trace/pair/renames.h"
#include "trace/read/trace_set.h"

namespace debug_print::tools {

struct pairing_options {
  record_filters filters;
  array_options arrays;
  renames names;
  std::optional<i64> concat_axis;
  bool eager_against_replay = false;
};

// A side has no record if the other is unpaired, and several if they are shards.
struct match {
  u64 first; // in the list of locations: A's, then B's
  u32 in_a;
  u32 in_b;
  program_order order;
};

class match_list {
public:
  using locations = std::span<const record_location>;

  void add(locations a, locations b, const program_order& order) {
    matches_.add({count_, static_cast<u32>(a.size()), static_cast<u32>(b.size()), order});
    for (const locations side : {a, b})
      for (const record_location& where : side)
        locations_.add(where);
    count_ += a.size() + b.size();
  }

  // Nothing may be added after these.
  std::span<match> all() { return matches_.items(); }
  locations a_of(const match& m) { return locations_.items().subspan(m.first, m.in_a); }
  locations b_of(const match& m) { return locations_.items().subspan(m.first + m.in_a, m.in_b); }

  // How records were paired where there was a choice.
  std::vector<std::string> remarks;

private:
  spilled_list<match> matches_;
  spilled_list<record_location> locations_;
  u64 count_ = 0;
};

} // namespace debug_print::tools

#endif

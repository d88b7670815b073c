// Gives A's tensors the names that they have in B.
#ifndef DEBUG_PRINT_TOOLS_TRACE_PAIR_RENAMES_H
#define DEBUG_PRINT_TOOLS_TRACE_PAIR_RENAMES_H

#include "trace/read/command_line.h"

namespace debug_print::tools {

class renames {
public:
  // Each is OLD=NEW, where one * in both stands for the same text, or else "auto".
  explicit renames(const arguments& rules = {});

  std::string applied_to(std::string_view name) const;
  bool accepts_guesses() const { return accepts_guesses_; }

private:
  std::vector<std::pair<std::string, std::string>> rules_;
  bool accepts_guesses_ = false;
};

// The names of a run's tensors, in the order in which they first appear.
class name_list {
public:
  struct entry {
    std::string name;
    u64 elements; // of its first record
    u64 records;
  };

  void add(const std::string& name, u64 elements);

  // Empty if there are too many.
  std::span<const entry> entries() const;
  bool contains(const std::string& name) const { return places_.contains(name); }

private:
  std::vector<entry> entries_;
  std::map<std::string, size_t> places_;
};

struct rename_guesses {
  std::vector<std::pair<std::string, std::string>> certain;
  std::vector<std::pair<std::string, std::string>> ambiguous; // the first name of each such stretch
};

// Names that only one run has may be the same if they follow the same shared name, and agree one by
// one in their sizes and counts.
rename_guesses guess_renames(const name_list& a, const name_list& b);

} // namespace debug_print::tools

#endif

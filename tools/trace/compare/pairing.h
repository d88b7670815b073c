// Pairs the records of a run with those of another run, or with reference arrays.
#ifndef DEBUG_PRINT_TOOLS_TRACE_COMPARE_PAIRING_H
#define DEBUG_PRINT_TOOLS_TRACE_COMPARE_PAIRING_H

#include "trace/read/trace_set.h"

namespace debug_print::tools {

struct record_pair {
  const record* a; // null if it is only in B
  const record* b;
  program_order order;
  bool a_is_array = false;
  bool b_is_array = false;

  // The side that says where the record was taken.
  const record& subject() const { return a == nullptr || (a_is_array && b != nullptr) ? *b : *a; }
};

using pair_visitor = std::function<void(const record_pair&)>;

struct pairing_outcome {
  std::vector<std::string> inputs;
  std::vector<std::string> problems; // already told to the user
  bool records_are_missing = false;

  void include(const trace_set& traces);
};

// Each operand names a run's traces; one of them may instead name a .npy or .npz file.
pairing_outcome for_each_pair(const std::string& a, const std::string& b,
                              const record_filters& filters, const pair_visitor& visit);

} // namespace debug_print::tools

#endif

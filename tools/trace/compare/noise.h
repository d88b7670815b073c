// The rule of diff --auto: how much error rounding explains. docs/diff.md states it.
#ifndef DEBUG_PRINT_TOOLS_TRACE_COMPARE_NOISE_H
#define DEBUG_PRINT_TOOLS_TRACE_COMPARE_NOISE_H

#include "trace/compare/measure.h"

#include <unordered_map>

namespace debug_print::tools {

void raise_to(error_levels& levels, const error_levels& other);

// What the rule needs to know of a pair's element types.
struct rounding {
  float unit = 0;            // half a step, relative; zero for integers, which are exact
  bool is_storage = false;   // too short to compute in, so that a value is rounded to it just once
  bool is_quantized = false; // small signed integers, which may well be rounded floats

  static rounding of(dtype_facts type);
  static rounding of(const comparer& values);
};

struct ruling {
  error_measure by = overall; // the one that is nearest to its limit, or furthest past it
  float error = 0;
  float limit = 0;
  float row_limit = 0;

  bool is_out_of_line() const { return error > limit; }
};

// What the rule is told of a pair.
struct evidence {
  error_levels errors;
  rounding type;
  bool is_small;
  u64 role; // the same for the tensors that do one job in each layer or step; zero for none
};

// Takes the pairs in program order.
class noise_rule {
public:
  // `hidden` is a type that the runs compute in, though no record may show it.
  explicit noise_rule(std::optional<dtype> hidden);

  // By the types, and by the errors of the earlier pairs that were in line.
  ruling by_history(const evidence& pair);

  // By the errors that a second good run has in the same record.
  ruling by_second_run(const evidence& pair, const error_levels& noise);

private:
  struct peers {
    u64 count = 0;
    error_levels errors{};
  };

  error_levels expected_in(u64 role) const;
  void remember(const evidence& pair);
  static ruling judge(const error_levels& errors, const error_levels& limits, bool is_small);
  static error_levels limits_for(error_levels noise, float unit, rounding type);

  float hidden_unit_ = 0;
  float coarsest_unit_ = 0;
  error_levels earlier_{};
  std::array<error_levels, 2> latest_{};
  std::unordered_map<u64, peers> by_role_;
};

} // namespace debug_print::tools

#endif

// Goes through a pair's elements once, and measures how they differ.
#ifndef DEBUG_PRINT_TOOLS_TRACE_COMPARE_MEASURE_H
#define DEBUG_PRINT_TOOLS_TRACE_COMPARE_MEASURE_H

#include "trace/compare/compare.h"
#include "trace/compare/profile.h"

namespace debug_print::tools {

constexpr u64 stretch_length = 256;

struct verdict {
  u64 elements = 0;
  u64 differing = 0; // beyond the tolerance
  u64 first = no_index;
  u64 worst = no_index; // none if all are equal
  u64 both_nan = 0;
  // Differences that no rounding gives: NaN or an infinity on one side, a gap, a struct's integer.
  u64 stark = 0;
  bool a_is_nonfinite = false; // anywhere
  long double max_error = 0;
  double max_relative = 0;
  // These and the profile leave out NaN, infinities, and masks made of a type's largest values.
  double relative_l2 = 0;
  double cosine = 1; // NaN if just one side is all zeros
  error_profile profile;
};

struct measure_hooks {
  // With the share of the elements that is about to have been read.
  std::function<void(double)> before_reading = {};
  // With the position of each that differs. The walk ends, incomplete, once it returns false.
  std::function<bool(u64)> on_differing = {};
};

// `values` must have no obstacle.
verdict measure(const comparer& values, bool needs_profile, const measure_hooks& hooks = {});

} // namespace debug_print::tools

#endif

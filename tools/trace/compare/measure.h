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

// Is told which shares of the elements are about to be read, from several threads at once.
using reading_hook = std::function<void(double from, double to)>;

// `values` must have no obstacle. The result does not depend on the number of threads.
verdict measure(const comparer& values, bool needs_profile, const reading_hook& hook = {});

// The positions of the elements that differ, in order. None if there are more than `most`.
std::optional<std::vector<u64>> differing_positions(const comparer& values, u64 most);

} // namespace debug_print::tools

#endif

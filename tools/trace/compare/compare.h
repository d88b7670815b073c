// Compares the values of two records, whatever their element types.
#ifndef DEBUG_PRINT_TOOLS_TRACE_COMPARE_COMPARE_H
#define DEBUG_PRINT_TOOLS_TRACE_COMPARE_COMPARE_H

#include "trace/read/command_line.h"

namespace debug_print::tools {

// Two values agree if |a - b| <= atol + rtol * |b|, or if they are within `ulp` steps.
struct tolerance {
  double atol = 0;
  double rtol = 0;
  double ulp = 0;

  static std::vector<flag> flags();
  static tolerance from(const command_line& line);
};

struct gap {
  bool differs = false;  // beyond the tolerance
  long double error = 0; // infinite if just one side is NaN, absent or null
  long double relative = 0;
  long double ulps = 0; // in the coarser of the two types
};

struct verdict {
  std::string obstacle; // why the elements could not be compared
  u64 elements = 0;
  u64 differing = 0;
  u64 first = no_index;
  long double max_error = 0;

  bool differs() const { return differing != 0 || !obstacle.empty(); }
};

// Without the extents of one, which do not change the order of elements.
std::vector<i64> squeezed(std::vector<i64> shape);

class comparer {
public:
  comparer(const record& a, const record& b, const tolerance& allowed);

  verdict judge() const;

  // Only if the verdict has no obstacle. Counting ulps is slow.
  gap at(u64 position, bool needs_ulps) const;

private:
  // One number within an element, which may be complex or a struct.
  struct part {
    dtype_facts facts;
    size_t offset;
  };

  static std::vector<part> parts_of(const record& r);
  std::string find_obstacle() const;
  gap measure(const part& in_a, const part& in_b, u64 position, bool needs_ulps) const;

  const record& a_;
  const record& b_;
  tolerance allowed_;
  std::vector<part> a_parts_;
  std::vector<part> b_parts_;
};

// Whole numbers in full, others to six digits.
std::string error_text(long double error);

// The shortest text that tells the element from its neighbours, and from `other`'s.
std::string value_text(const record& r, u64 position, dtype other);

} // namespace debug_print::tools

#endif

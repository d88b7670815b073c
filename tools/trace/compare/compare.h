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

// One number of an element, which may be complex or a struct, on both sides.
struct number_pair {
  long double a;
  long double b;
  dtype_facts a_type;
  dtype_facts b_type;
};

// The float with the shorter mantissa, if either is a float.
dtype_facts coarser(dtype_facts a, dtype_facts b);

// Exact, and slow: an element at a time.
class comparer {
public:
  comparer(const record& in_a, const record& in_b, const tolerance& within);

  // Why the elements cannot be compared, or nothing. The rest may be called only if it is nothing.
  std::string obstacle() const;

  // Whether each element is one real number, and none is absent.
  bool is_plain() const;
  size_t parts() const { return a_parts_.size(); }
  number_pair numbers(u64 position, size_t index) const;

  gap between(const number_pair& n, bool needs_ulps) const;
  // That of the element's worst part.
  gap at(u64 position, bool needs_ulps) const;

  const record& a;
  const record& b;
  tolerance allowed;

private:
  struct part {
    dtype_facts facts;
    size_t offset;
  };

  static std::vector<part> parts_of(const record& r);

  std::vector<part> a_parts_;
  std::vector<part> b_parts_;
};

// Whether the two have other shapes, and are compared in row-major order.
bool is_reshaped(const record& a, const record& b);

// Whole numbers in full, others to six digits.
std::string error_text(long double error);

// The shortest text that tells the element from its neighbours, and from `other`'s.
std::string value_text(const record& r, u64 position, dtype other);

} // namespace debug_print::tools

#endif

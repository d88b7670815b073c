// The loops that touch every element, written so that the compiler can vectorize them.
#ifndef DEBUG_PRINT_TOOLS_TRACE_COMPARE_LANES_H
#define DEBUG_PRINT_TOOLS_TRACE_COMPARE_LANES_H

#include "trace/read/console.h"

namespace debug_print::tools {

// Whether `float` holds every value of a real type.
bool fits_float(dtype type);

// That of a float type's least normal value.
constexpr int least_exponent(dtype_facts type) {
  const bool shifted =
      type.kind == encoding::nan_for_minus_zero || type.kind == encoding::power_of_two;
  return 2 - (1 << (type.exponent_bits - 1)) - (shifted ? 1 : 0);
}

// How far ahead of decode() a reader may touch elements, and find them in the cache both times.
constexpr u64 read_ahead = 4096;

// Consecutive elements of a real type. `double` rounds integers beyond 2^53.
void decode(const record& r, u64 first, std::span<float> out);
void decode(const record& r, u64 first, std::span<double> out);
void decode(const record& r, u64 first, std::span<long double> out);

// Over a run of elements, where d is a - b.
template <class Real> struct run_sums {
  Real aa = 0;
  Real bb = 0;
  Real ab = 0;
  Real dd = 0;
  Real d = 0;
  Real max_error = 0;
  u32 unequal = 0;
  u32 past_relative = 0; // not zero if some |d| / |b| is greater than the one given
};

run_sums<float> sum_run(std::span<const float> a, const float* b, float relative);
run_sums<double> sum_run(std::span<const double> a, const double* b, double relative);
run_sums<long double> sum_run(std::span<const long double> a, const long double* b,
                              long double relative);

// How many are beyond a tolerance. Rounding leaves those between the two counts in doubt.
struct beyond_counts {
  u32 surely = 0;
  u32 maybe = 0;
};

beyond_counts count_beyond(std::span<const float> a, const float* b, double atol, double rtol);
beyond_counts count_beyond(std::span<const double> a, const double* b, double atol, double rtol);
beyond_counts count_beyond(std::span<const long double> a, const long double* b, double atol,
                           double rtol);

// Adds each element's d * d to `errors`, and a * a + b * b to `sizes`.
void add_squares(std::span<const float> a, const float* b, float* errors, float* sizes);
void add_squares(std::span<const double> a, const double* b, double* errors, double* sizes);

// Gives the elements of `a` that are within `ulps` steps of the float type `unit` their b's value.
void erase_near(std::span<float> a, const float* b, dtype_facts unit, double ulps);

// Elements beyond the tolerance weigh by their error. The rest weigh less, by their magnitude in A.
void weigh(std::span<const float> a, const float* b, double atol, double rtol, int* weights);

// The greatest of each run of `length` values. The first run has `first_length`, and the last may be
// short. Returns the number of runs.
size_t greatest_of_runs(std::span<const int> values, size_t first_length, size_t length, int* out);

// NaN counts as larger than an infinity.
float largest_magnitude(std::span<const float> values);
double largest_magnitude(std::span<const double> values);

// The values must be finite, and the sum's scale 1.
summary summarize(std::span<const float> values);

} // namespace debug_print::tools

#endif

// Measures of an error that neither a few huge values nor many tiny ones can hide or inflate.
#ifndef DEBUG_PRINT_TOOLS_TRACE_COMPARE_PROFILE_H
#define DEBUG_PRINT_TOOLS_TRACE_COMPARE_PROFILE_H

#include "trace/compare/lanes.h"

namespace debug_print::tools {

// Each is relative to the size of the values where the error lies, or to the tensor's typical size
// if that is greater.
enum error_measure : u8 {
  overall,      // the root mean square over all stretches of rows
  worst_row,    // the worst stretch of a row
  worst_column, // the worst stretch of a column
  drift,        // the mean gain or offset, less what chance would leave of it
  error_measures,
};

using error_levels = std::array<float, error_measures>;

struct error_profile {
  error_levels errors{};
  std::optional<int> octave; // of the typical mean square; none if all is zero
};

constexpr int no_octave = -(1 << 30);

// Takes stretches one at a time. Their typical size is known only at the end, so it keeps totals for
// each octave of size.
class stretch_tally {
public:
  // `size` is the mean of a * a and b * b, and must not be zero. The rest are relative to it.
  void add(int octave_of_size, float squared_error, float gain, float offset);
  // Several, of which only worst() will be asked. One whose size is no_octave is left out.
  void add_for_worst(std::span<const int> octaves, const float* squared_errors);
  void merge(const stretch_tally& other);

  std::optional<int> median_octave() const;
  float worst() const;
  float root_mean_square() const;
  float mean_drift() const;

private:
  struct bin {
    u64 count = 0;
    double squared_errors = 0;
    double gains = 0;
    double offsets = 0;
    float worst = 0;
  };

  bin& bin_of(int octave);

  // With the factor that makes a square relative to the typical size, where that is greater.
  template <class Visit> void for_each_bin(const Visit& visit) const;

  std::vector<bin> bins_;
  int lowest_ = 0;
  u64 count_ = 0;
};

error_profile profile_of(const stretch_tally& rows, const stretch_tally& columns, u64 row_count);

} // namespace debug_print::tools

#endif

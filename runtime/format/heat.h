// The `heat` format: a tensor as a map of shades, with NaN and Inf marked.
#ifndef DEBUG_PRINT_FORMAT_HEAT_H
#define DEBUG_PRINT_FORMAT_HEAT_H

#include "core/record.h"
#include "core/text_buffer.h"

namespace debug_print::runtime {

// A tensor laid flat: the last axis runs across, and the others down. A vector wraps. Where there
// are too many elements, a cell stands for a patch of them, and shows the weightiest.
struct heat_grid {
  u64 rows = 0;
  u64 columns = 0;
  u64 patch_rows = 1;
  u64 patch_columns = 1;
  u64 row_length = 0;         // in elements
  std::vector<u64> positions; // of each cell's element; no_index past the end of a vector
};

// The tensor must not be empty. plan_grid() leaves every position at no_index.
heat_grid plan_grid(const record& r, u64 max_rows, u64 max_columns);
heat_grid lay_flat(const record& r, u64 max_rows, u64 max_columns,
                   const std::function<double(u64 position)>& weight);

// Whether the record has elements that can be shaded.
bool has_heat(const record& r);

// An element as one number; for a complex one, its magnitude.
double heat_of(const record& r, u64 position);

// NaN outweighs an infinity, which outweighs any magnitude. An absent element weighs least.
double weight_of(const record& r, u64 position);

// Whether "stdout", "stderr" or a file is a terminal whose user wants colour.
bool takes_colour(std::string_view destination);

// The map and its legend, in whole lines.
void write_heat(text_buffer& out, const record& r, bool colour, int precision);

} // namespace debug_print::runtime

#endif

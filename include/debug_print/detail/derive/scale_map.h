// Which scale belongs to an element of block-scaled data. The host and the device share this.
#ifndef DEBUG_PRINT_DETAIL_DERIVE_SCALE_MAP_H
#define DEBUG_PRINT_DETAIL_DERIVE_SCALE_MAP_H

#include "../abi/config.h"

namespace debug_print::detail {

// Takes shapes and indices as arrays: the data's of `rank` axes, and the scales' of `scale_rank`.
struct scale_map {
  static constexpr i64 unbounded = -1; // the extent of scales behind a bare pointer
  // The tensor cores read the scales of this many rows and runs as one tile.
  static constexpr i64 tile_rows = 128;
  static constexpr i64 tile_runs = 4;

  i64 run;    // elements on the last axis that share a scale
  i64 repeat; // indices on the scales' last axis that lead to the same one
  int rank;
  int scale_rank;
  bool is_interleaved;

  DEBUG_PRINT_FN constexpr i64 runs_in(const i64* shape) const {
    return divide_up(shape[rank - 1], run);
  }

  // How many scales a flat buffer of them holds.
  DEBUG_PRINT_FN constexpr i64 count(const i64* shape) const {
    i64 total = is_interleaved ? divide_up(runs_in(shape), tile_runs) * tile_runs : runs_in(shape);
    for (int axis = 0; axis < rank - 1; ++axis)
      total *= is_interleaved && axis == rank - 2 ? divide_up(shape[axis], tile_rows) * tile_rows
                                                  : shape[axis];
    return total;
  }

  // Spare scales would hide a wrong run or pitch, so only a tensor that has an index for each element
  // may have them: CUTLASS pads such tensors to whole tiles.
  DEBUG_PRINT_FN constexpr bool fits(const i64* shape, const i64* scale_shape) const {
    if (run <= 0 || rank < (is_interleaved ? 2 : 1))
      return false;
    if (scale_rank == 1 && repeat == 1)
      return scale_shape[0] == unbounded || scale_shape[0] == count(shape);
    if (scale_rank != rank || is_interleaved || (repeat != 1 && repeat != run))
      return false;
    for (int axis = 0; axis < rank; ++axis)
      if (repeat != 1 ? scale_shape[axis] < shape[axis]
                      : scale_shape[axis] != (axis == rank - 1 ? runs_in(shape) : shape[axis]))
        return false;
    return true;
  }

  DEBUG_PRINT_FN void find(const i64* shape, const i64* index, i64* scale_index) const {
    const i64 own_run = index[rank - 1] / run;
    if (scale_rank == rank) {
      for (int axis = 0; axis < rank; ++axis)
        scale_index[axis] = axis == rank - 1 ? own_run * repeat : index[axis];
      return;
    }
    i64 outer = 0;
    for (int axis = 0; axis < rank - 2; ++axis)
      outer = (outer * shape[axis]) + index[axis];
    const i64 row = index[rank - 2];
    if (!is_interleaved) {
      *scale_index = (((outer * shape[rank - 2]) + row) * runs_in(shape)) + own_run;
      return;
    }
    const i64 band = (outer * divide_up(shape[rank - 2], tile_rows)) + (row / tile_rows);
    const i64 tile = (band * divide_up(runs_in(shape), tile_runs)) + (own_run / tile_runs);
    *scale_index = (tile * tile_rows * tile_runs) + (row % 32 * 16) +
                   (row % tile_rows / 32 * tile_runs) + (own_run % tile_runs);
  }
};

} // namespace debug_print::detail

#endif

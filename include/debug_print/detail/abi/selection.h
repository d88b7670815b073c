// Decides which elements of a tensor travel, from the run-time options.
#ifndef DEBUG_PRINT_DETAIL_ABI_SELECTION_H
#define DEBUG_PRINT_DETAIL_ABI_SELECTION_H

#include "wire_format.h"

namespace debug_print::detail {

// Up to this many elements, one thread sends them all, so that the host can compute statistics.
constexpr u64 max_solo_scan = 65536;

// As the step of a record's first axis: the record holds every element, and any offender's position is
// among them all. The host then makes the selection.
constexpr i64 step_left_to_host = 0;

// Python's slice, with negative bounds counted from the end.
struct slice {
  i64 start = 0;
  i64 stop = __INT64_MAX__;
  i64 step = 1;
};

struct selection {
  u64 threshold = ~u64{0}; // a tensor with more elements is elided
  i64 edge = 0;
  bool reads_elements = true;
  bool sliced = false;
  bool wants_banks = false; // and has no use for the values in shared memory
  slice slices[max_rank];
};

// A GPU's own 64-bit division takes some twenty registers.
DEBUG_PRINT_FN u64 quotient(u64 dividend, u64 divisor) {
#ifdef __CUDA_ARCH__
  if ((dividend | divisor) >> 32 == 0)
    return static_cast<u32>(dividend) / static_cast<u32>(divisor);
  u64 result = 0;
  DEBUG_PRINT_ROLLED
  for (int bit = 63; bit >= 0; --bit) {
    const bool fits = dividend >> bit >= divisor;
    dividend -= fits ? divisor << bit : 0;
    result = (2 * result) + (fits ? 1 : 0);
  }
  return result;
#else
  return dividend / divisor;
#endif
}

DEBUG_PRINT_FN i64 resolve_bound(i64 bound, i64 extent, i64 lowest) {
  if (bound < 0)
    bound += extent;
  return bound < lowest ? lowest : smaller(bound, extent + lowest);
}

DEBUG_PRINT_FN void apply_slice(axis& a, const slice& s) {
  const i64 lowest = s.step < 0 ? -1 : 0;
  a.start = resolve_bound(s.start, a.extent, lowest);
  a.step = s.step;
  const i64 distance = resolve_bound(s.stop, a.extent, lowest) - a.start;
  const i64 ahead = s.step < 0 ? -distance : distance;
  const auto stride = static_cast<u64>(s.step < 0 ? -s.step : s.step);
  a.count = ahead > 0 ? static_cast<i64>(quotient(static_cast<u64>(ahead - 1), stride)) + 1 : 0;
}

struct element_counts {
  u64 selected; // by the slice
  u64 kept;     // of those, in the record
  bool dense;   // the kept elements are all of them, and lie in memory in row-major order
};

DEBUG_PRINT_FN void slice_axes(record_header& header, axis* axes, const selection& options) {
  DEBUG_PRINT_ROLLED
  for (int i = 0; i < header.rank; ++i) {
    axis& a = axes[i];
    a.start = 0;
    a.step = 1;
    a.count = a.extent;
    if (a.extent < 0)
      header.status = view_status::bad_shape;
    else if (options.sliced && header.gather == gather_scope::none)
      apply_slice(a, options.slices[i]);
  }
}

DEBUG_PRINT_FN bool lies_at_null(const record_header& header) {
  return (header.flags & has_address) != 0 && header.address == 0 &&
         header.space != memory_space::shared;
}

// After slice_axes. Nothing is elided from a tensor of at most `scan_limit` elements.
DEBUG_PRINT_FN element_counts elide_axes(record_header& header, axis* axes,
                                         const selection& options, u64 scan_limit) {
  const bool whole = header.gather != gather_scope::none;
  u64 selected = 1;
  float magnitude = 1;
  DEBUG_PRINT_ROLLED
  for (int i = 0; i < header.rank; ++i) {
    selected *= static_cast<u64>(axes[i].count);
    magnitude *= static_cast<float>(axes[i].count);
  }
  if (magnitude > 0x1p62F && selected != 0)
    header.status = view_status::bad_shape;

  const bool elide = !whole && selected > options.threshold && selected > scan_limit;
  element_counts counts{selected, 1, true};
  DEBUG_PRINT_ROLLED
  for (int i = header.rank - 1; i >= 0; --i) {
    axis& a = axes[i];
    a.kept = elide ? smaller(a.count, 2 * options.edge) : a.count;
    counts.dense = counts.dense && a.kept == a.extent &&
                   (a.extent == 1 || (a.step == 1 && a.stride == static_cast<i64>(counts.kept)));
    counts.kept *= static_cast<u64>(a.kept);
  }

  if (header.status == view_status::ok && selected != 0 && lies_at_null(header))
    header.status = view_status::null;
  if (header.status == view_status::ok && options.reads_elements &&
      static_cast<float>(counts.kept) * static_cast<float>(header.item_bytes) >
          static_cast<float>(max_record_bytes))
    header.status = view_status::too_large;
  if (header.status != view_status::ok || !options.reads_elements)
    return {0, 0, false};
  header.flags |= has_elements;
  return counts;
}

// Completes `axes` from their extents and strides, and notes in `header` whether elements follow.
DEBUG_PRINT_FN element_counts select_elements(record_header& header, axis* axes,
                                              const selection& options, u64 scan_limit) {
  slice_axes(header, axes, options);
  return elide_axes(header, axes, options, scan_limit);
}

// Takes the innermost coordinate off a row-major position among the kept elements, or among all
// the selected ones, and returns it as an index into the axis.
DEBUG_PRINT_FN i64 take_index(u64& position, const axis& a, bool among_kept, bool outermost) {
  const auto size = static_cast<u64>(among_kept ? a.kept : a.count);
  const u64 outer = outermost ? 0 : quotient(position, size);
  auto ordinal = static_cast<i64>(position - (outer * size));
  position = outer;
  if (among_kept && 2 * ordinal >= a.kept)
    ordinal += a.count - a.kept;
  return a.start + (ordinal * a.step);
}

} // namespace debug_print::detail

#endif

// Rearranges a tensor's elements.
#ifndef DEBUG_PRINT_TOOLS_TRACE_READ_ELEMENTS_H
#define DEBUG_PRINT_TOOLS_TRACE_READ_ELEMENTS_H

#include "trace/read/files.h"

#include <debug_print/detail/abi/selection.h>

namespace debug_print::tools {

// How many elements the record holds along each axis.
std::vector<i64> held_shape(const record& r);

// The whole tensor's.
std::vector<i64> full_shape(const record& r);

// Copies items that lie `strides` items apart into row-major order.
mapped_bytes pack(const u8* first, size_t item_bytes, std::span<const i64> shape,
                  std::span<const i64> strides);

// Keeps the elements that `wanted` selects from those that the record holds.
void narrow(record& r, std::span<const axis> wanted);

void apply_slices(record& r, std::span<const slice> slices);

} // namespace debug_print::tools

#endif

// Rearranges a tensor's elements.
#ifndef DEBUG_PRINT_TOOLS_TRACE_READ_ELEMENTS_H
#define DEBUG_PRINT_TOOLS_TRACE_READ_ELEMENTS_H

#include "trace/read/files.h"

#include <debug_print/detail/abi/selection.h>

namespace debug_print::tools {

#define DEBUG_PRINT_LISTED(name, ...) dtype::name,
inline constexpr std::array all_dtypes{DEBUG_PRINT_DTYPES(DEBUG_PRINT_LISTED)};
#undef DEBUG_PRINT_LISTED

// How many elements the record holds along each axis.
std::vector<i64> held_shape(const record& r);

// The whole tensor's.
std::vector<i64> full_shape(const record& r);

// Without the extents of one, which do not change the order of elements.
std::vector<i64> squeezed(std::vector<i64> shape);

// Whether it holds every element, in order.
bool is_whole(const record& r);

// None if they are too many to count.
std::optional<u64> bytes_for(dtype type, std::span<const i64> shape);

// `elements` are in row-major order.
record dense_array(std::string name, dtype type, std::span<const i64> shape, shared_bytes elements);

void reshape(record& r, std::span<const i64> shape);

std::optional<dtype> type_of_width(std::span<const dtype> types, u64 bytes);

// Copies items that lie `strides` items apart into row-major order.
mapped_bytes pack(const u8* first, size_t item_bytes, std::span<const i64> shape,
                  std::span<const i64> strides);

// Keeps the elements that `wanted` selects from those that the record holds.
void narrow(record& r, std::span<const axis> wanted);

void apply_slices(record& r, std::span<const slice> slices);

} // namespace debug_print::tools

#endif

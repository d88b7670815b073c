// Writes what is said about a record: its header line, its origin and its statistics.
#ifndef DEBUG_PRINT_FORMAT_HEADER_H
#define DEBUG_PRINT_FORMAT_HEADER_H

#include "core/value_text.h"

namespace debug_print::runtime {

// Which labels are needed to tell a record from those printed before it.
struct origin_labels {
  bool launch = false; // the kernel and the launch number
  bool device = false;
};

// name, addr, shape and stride, and the slice if there is one.
void write_fixed_fields(text_buffer& out, const record& r);

// The whole header, with no newline.
void write_header(text_buffer& out, const record& r, origin_labels labels);

// "gemm.cu:2 sync, block=(0, 0, 0), ..."
void write_origin(text_buffer& out, const record& r, origin_labels labels);

// "min=..., max=..., ...", with no newline.
void write_statistics(text_buffer& out, const record& r, int precision);

// The least or greatest value, from summary::min_order or summary::max_order.
void write_extreme(text_buffer& out, dtype type, u64 order, int precision);

} // namespace debug_print::runtime

#endif

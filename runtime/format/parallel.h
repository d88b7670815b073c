// Formats the pieces of a large tensor on several threads.
#ifndef DEBUG_PRINT_FORMAT_PARALLEL_H
#define DEBUG_PRINT_FORMAT_PARALLEL_H

#include "core/record.h"
#include "core/text_buffer.h"

namespace debug_print::runtime {

using piece_writer = std::function<void(text_buffer& out, u64 first, u64 end)>;

// Has `write` cover the indices [0, count) of an axis, each of which holds `weight` elements, and
// adds the text in order. Calls for different pieces may run at the same time.
void write_in_pieces(text_buffer& out, u64 count, u64 weight, const piece_writer& write);

} // namespace debug_print::runtime

#endif

// Takes apart the wide items of a masked or scaled tensor.
#ifndef DEBUG_PRINT_CHANNEL_UNPACK_H
#define DEBUG_PRINT_CHANNEL_UNPACK_H

#include "core/record.h"

namespace debug_print::runtime {

// If the notation of a record starts with its item_parts, moves them from there to the record.
void take_item_parts(record& r, std::string_view& schema, std::string_view& values);

// Leaves the values as the record's elements, and the mask as its absent ones. The codes and the
// scales become its parts. A record with other items stays as it is.
void unpack(record& r);

} // namespace debug_print::runtime

#endif

// DEBUG_PRINT_FORMAT=banks.
#ifndef DEBUG_PRINT_FORMAT_BANKS_H
#define DEBUG_PRINT_FORMAT_BANKS_H

#include "core/record.h"

namespace debug_print::runtime {

// A tile in shared memory, with the bank of each element's first byte in place of its value. None if
// the record does not tell where its elements are.
std::optional<record> banks_of(const record& tile);

} // namespace debug_print::runtime

#endif

// Makes the selection that a kernel has left to the host; see step_left_to_host.
#ifndef DEBUG_PRINT_CHANNEL_NARROW_H
#define DEBUG_PRINT_CHANNEL_NARROW_H

#include "core/record.h"

#include <debug_print/detail/abi/selection.h>

namespace debug_print::runtime {

bool needs_narrowing(std::span<const u8> message);

// The message that the kernel would have sent, had it applied the slice and gone to the offender.
std::vector<u8> narrowed(std::span<const u8> message, const selection& options);

} // namespace debug_print::runtime

#endif

// Joins the fragments that the threads of a warp or block hold into one tensor.
#ifndef DEBUG_PRINT_CHANNEL_GATHER_H
#define DEBUG_PRINT_CHANNEL_GATHER_H

#include "core/record.h"

namespace debug_print::runtime {

struct fragment {
  u32 thread; // linear, in its block
  record values;
  std::optional<record> coordinates;
};

// The threads [first, first + size) of a block.
struct thread_group {
  u32 first;
  u32 size;
};

// Places the elements at their coordinates, or else gives each thread a row. What no thread sent
// is marked absent. Fragments that cannot be joined come back as they are, with the reason.
std::vector<record> join(std::vector<fragment> fragments, thread_group group);

} // namespace debug_print::runtime

#endif

// Surrounds the launch of an annotated kernel with its markers and probes.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_LAUNCH_H
#define DEBUG_PRINT_CUDA_LAUNCH_LAUNCH_H

#include "cuda/launch/kernels.h"

namespace debug_print::runtime::cuda {

struct launch_config {
  std::array<u32, 3> grid;
  std::array<u32, 3> block;
  u64 shared_bytes;
  stream_handle stream;
  void** arguments;
  void** extra; // the driver's other way to pass them
};

// `launch` makes the program's own call, with the given amount of dynamic shared memory. It is
// called exactly once, unless this throws.
void launch_annotated(session& s, const annotated_kernel& kernel, const launch_config& config,
                      const std::function<void(u64 shared_bytes)>& launch);

// A probe is told by the size of its dynamic shared memory. One byte more disguises a real launch.
bool looks_like_probe(u64 shared_bytes);
u64 disguised(u64 shared_bytes);

} // namespace debug_print::runtime::cuda

#endif

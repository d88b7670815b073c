// What the calls that end a mapping must know of the dumps that are queued.
#ifndef DEBUG_PRINT_CUDA_INTERCEPT_ENDINGS_H
#define DEBUG_PRINT_CUDA_INTERCEPT_ENDINGS_H

#include "cuda/launch/device_channel.h"

namespace debug_print::runtime::cuda {

// Unlike a free, cuMemUnmap waits for nothing, and the program does not know of our work.
void wait_before_unmapping(const std::shared_ptr<device_channel>& channel);

} // namespace debug_print::runtime::cuda

#endif

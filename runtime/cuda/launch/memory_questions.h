// Tells a running kernel which memory lies around an address; see detail/device/bounds.h.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_MEMORY_QUESTIONS_H
#define DEBUG_PRINT_CUDA_LAUNCH_MEMORY_QUESTIONS_H

#include "cuda/driver/driver.h"
#include "process/session.h"

namespace debug_print::runtime::cuda {

// Answers the mailbox's latest question on a thread of its own, since the driver may keep it waiting
// for the kernel, which may be waiting for the ring's reader.
void answer_in_background(session& s, context_handle context, size_t heap_bytes,
                          std::shared_ptr<ring_memory> ring);

} // namespace debug_print::runtime::cuda

#endif

// Describes a tensor to the kernel that checks it against a trigger of its own.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_CHECKS_H
#define DEBUG_PRINT_CUDA_LAUNCH_CHECKS_H

#include "core/options.h"
#include "cuda/device/check_code.h"
#include "cuda/driver/driver.h"

#include <debug_print/detail/abi/host_calls.h>

namespace debug_print::runtime::cuda {

// For a request at plain strides. None if it has nothing that could offend.
std::optional<check_job> plan_check(const host_request& request, const option_values& options,
                                    const trigger_rule& trigger);

u32 blocks_for(const check_job& job, u32 multiprocessors);

// A check that has just been captured. A module's output is often its last child's, and only a
// capture shows whether anything has come between the two.
class captured_check {
public:
  captured_check(const check_job& job, u64 capture, stream_handle stream);

  // Whether `job` would come directly after this one, and could find nothing else.
  bool is_repeated_by(const check_job& job, u64 capture, stream_handle stream) const;

private:
  check_job job_;
  u64 capture_;
  const void* node_;
};

} // namespace debug_print::runtime::cuda

#endif

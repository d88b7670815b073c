// A watch's check of a tensor, kept for the next one that its site sees. A small model is bound by
// the host, which spends less on the launch than on planning it.
#ifndef DEBUG_PRINT_CUDA_REPEATED_CHECK_H
#define DEBUG_PRINT_CUDA_REPEATED_CHECK_H

#include "cuda/device/check_code.h"
#include "process/session.h"

#include <thread>

namespace debug_print::runtime::cuda {

class repeated_check {
public:
  enum class outcome : int { stale = -1, filtered_out, queued };

  // For a request that has just been dumped. None unless that queued a check of device memory.
  static std::optional<repeated_check> after(session& s, const host_request& request);

  // For a tensor with the same type, layout and device. If the outcome is `stale`, nothing was done.
  outcome queue(session& s, u64 address, CUstream_st* stream, u16 watch_pass);

private:
  const option_values* options_ = nullptr;
  std::optional<u64> context_;
  std::thread::id thread_;
  u64 bytes_ = 0;
  check_job job_{};
};

} // namespace debug_print::runtime::cuda

#endif

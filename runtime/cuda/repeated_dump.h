// A queued dump or a watch's check, kept for the next tensor that its site sees. The host spends less
// on such a launch than on planning it.
#ifndef DEBUG_PRINT_CUDA_REPEATED_DUMP_H
#define DEBUG_PRINT_CUDA_REPEATED_DUMP_H

#include "cuda/launch/device_channel.h"

#include <thread>

namespace debug_print::runtime::cuda {

class repeated_dump {
public:
  enum class outcome : int { stale = -1, filtered_out, queued };

  // For a request that has just been dumped. Null unless that queued work on device memory.
  // `watch_pass` is null, or outlives the result.
  static std::unique_ptr<repeated_dump> after(session& s, const host_request& request,
                                              const u16* watch_pass);

  // For a tensor with the same type, layout and device. If the outcome is `stale`, nothing was done.
  outcome queue(session& s, u64 address, stream_handle stream);

private:
  const option_values* options_ = nullptr;
  std::optional<u64> context_;
  std::weak_ptr<device_channel> channel_;
  std::thread::id thread_;
  stream_handle stream_ = nullptr;
  u64 bytes_ = 0;
  u64 passes_ = 0; // see site_book::key_of_passes
  const u16* watch_pass_ = nullptr;
  u32 blocks_ = 0;
  // One of these is set. Only the thread above changes it.
  std::unique_ptr<check_job> check_;
  std::unique_ptr<strided_dump> dump_;
};

} // namespace debug_print::runtime::cuda

#endif

// Dumps device memory for host code, with work queued on a stream.
#ifndef DEBUG_PRINT_CUDA_QUEUED_DUMP_H
#define DEBUG_PRINT_CUDA_QUEUED_DUMP_H

#include "cuda/device/device_code.h"
#include "cuda/driver/captures.h"
#include "cuda/driver/memory.h"
#include "process/session.h"

namespace debug_print::runtime::cuda {

// The launch that dumps a request. Throws if its texts do not fit.
strided_dump package(const host_request& request);
u32 blocks_for(const host_request& request, const option_values& options, u32 multiprocessors);

class queued_dump {
public:
  // None if the host should read the memory itself.
  static std::optional<queued_dump> plan(host_request& request);

  // For a view that starts in no memory at all: where the nearest CUDA allocation is, if any.
  static std::string remark_on_stray(u64 address);

  bool is_captured() const;

  // Returns false if nothing was queued. The request's status then says why the view cannot be read,
  // unless the host should read it now.
  // If `own_trigger` is active, it takes the place of DEBUG_PRINT_TRIGGER.
  bool enqueue(session& s, host_request& request, const trigger_rule& own_trigger) const;

private:
  queued_dump(const allocation& memory, std::optional<stream_handle> stream)
      : memory_(memory), stream_(stream) {}

  context_handle context() const;
  view_status check_view(host_request& request) const;

  allocation memory_;
  std::optional<stream_handle> stream_;
};

} // namespace debug_print::runtime::cuda

#endif

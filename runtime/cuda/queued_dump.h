// Dumps device memory for host code, with work queued on a stream.
#ifndef DEBUG_PRINT_CUDA_QUEUED_DUMP_H
#define DEBUG_PRINT_CUDA_QUEUED_DUMP_H

#include "cuda/driver/captures.h"
#include "process/session.h"

namespace debug_print::runtime::cuda {

class queued_dump {
public:
  // None if the host should read the memory itself.
  static std::optional<queued_dump> plan(host_request& request);

  bool is_captured() const;

  // Returns false, with the reason in the request's status, if the view cannot be read.
  bool enqueue(session& s, host_request& request) const;

private:
  queued_dump(const allocation& memory, std::optional<stream_handle> stream)
      : memory_(memory), stream_(stream) {}

  context_handle context() const;
  view_status check_view(const host_request& request) const;

  allocation memory_;
  std::optional<stream_handle> stream_;
};

} // namespace debug_print::runtime::cuda

#endif

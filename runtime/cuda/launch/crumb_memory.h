// The memory in which one context's launches leave their breadcrumbs.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_CRUMB_MEMORY_H
#define DEBUG_PRINT_CUDA_LAUNCH_CRUMB_MEMORY_H

#include "core/options.h"
#include "cuda/driver/driver.h"
#include "process/flight_monitor.h"

namespace debug_print::runtime::cuda {

// All is allocated at once, since an allocation may wait for a kernel that hangs.
class crumb_memory final : public flight_board, public std::enable_shared_from_this<crumb_memory> {
public:
  // For the current context. Throws if it cannot be had.
  crumb_memory(const option_values& options, int device);

  flight_deck deck() const { return {flights_, pool_bytes_ / pool_chunks, 0}; }
  u64 address() const { return pool_; }

  const flight* flights() const override;
  std::vector<u8> read_crumbs(crumb_extent extent, std::chrono::milliseconds gap) override;

private:
  std::vector<u8> copy(crumb_extent extent, std::chrono::milliseconds gap);
  std::vector<u8> copy_in_worker(crumb_extent extent, std::chrono::milliseconds gap) const;

  context_handle context_;
  int device_;
  bool is_on_host_;
  u64 pool_bytes_;
  u64 host_bytes_;
  std::shared_ptr<u8> pinned_; // the pool or room to copy it to, and then the flights
  u64 pool_ = 0;               // these two as the device sees them
  flight* flights_ = nullptr;
  ipc_handle handle_{};
  stream_handle stream_ = nullptr;
  std::mutex copying_;
};

} // namespace debug_print::runtime::cuda

#endif

// The memory in which one context's launches leave their breadcrumbs.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_CRUMB_MEMORY_H
#define DEBUG_PRINT_CUDA_LAUNCH_CRUMB_MEMORY_H

#include "core/options.h"
#include "cuda/driver/driver.h"
#include "process/flight_watch.h"

namespace debug_print::runtime::cuda {

// Host memory outlives a fault. Device memory keeps up with a pipeline's waits.
crumb_pool pool_for(const option_values& options, bool module_marks_waits);

// All is allocated at once, since an allocation may wait for a kernel that hangs.
class crumb_memory final : public flight_board, public std::enable_shared_from_this<crumb_memory> {
public:
  // For the current context. Throws if it cannot be had.
  explicit crumb_memory(const option_values& options);

  flight_deck deck() const;
  u64 address_of(crumb_pool pool) const { return pools_[pool]; }

  const flight* flights() const override;
  std::vector<u8> read_crumbs(crumb_pool pool, crumb_extent extent) override;

private:
  std::vector<u8> copy_from_device(crumb_extent extent);

  context_handle context_;
  u64 pool_bytes_;
  std::shared_ptr<u8> pinned_; // the host's pool, the flights, and room to copy to
  std::array<u64, crumb_pools> pools_{};
  stream_handle stream_ = nullptr;
  std::mutex copying_;
};

} // namespace debug_print::runtime::cuda

#endif

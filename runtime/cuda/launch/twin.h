// A kernel's traced twin, which stands in for it in a launch that may dump.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_TWIN_H
#define DEBUG_PRINT_CUDA_LAUNCH_TWIN_H

#include "cuda/driver/driver.h"

namespace debug_print::runtime::cuda {

struct launch_config {
  dimensions grid;
  dimensions block;
  u64 shared_bytes;
  stream_handle stream;
  void** arguments;
  void** extra; // the driver's other way to pass them
  bool is_cooperative = false;
  std::span<const launch_attribute> attributes = {};

  bool sets(int attribute) const;
};

// Gives the twin what the program has set on its kernel. Returns what would keep it from running in
// this configuration, or nothing. That is asked first, since a failed launch ends a capture.
std::string prepare_twin(function_handle plain, function_handle twin, const launch_config& config,
                         u64 block_threads);

// Only a launch with no attributes of its own may start early.
int launch_twin(function_handle twin, const launch_config& config, bool starts_early);

// The kernel that a function is the twin of; null if it is none.
function_handle plain_form_of(function_handle twin);

} // namespace debug_print::runtime::cuda

#endif

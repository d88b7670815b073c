// A copy of a tensor in host memory, which can be dumped after the tensor is gone.
#ifndef DEBUG_PRINT_WATCH_HELD_VALUES_H
#define DEBUG_PRINT_WATCH_HELD_VALUES_H

#include "core/record.h"

#include <debug_print/detail/abi/host_calls.h>

namespace debug_print::runtime {

class held_values {
public:
  static constexpr u64 max_bytes = u64{64} << 20;

  // None if the elements are on a device, cannot be read, or take more than max_bytes.
  static std::optional<held_values> copy(const host_request& request);

  // Differs if the shape or an element does.
  u64 fingerprint() const;

  void dump() const;

private:
  host_request request_{};
  std::array<std::string, text_slots> texts_;
  std::vector<u8> elements_;
};

bool is_on_device(host_request request);

// Zero unless the elements are in an allocation of CUDA's.
u64 device_buffer_of(const host_request& request);

// Whether the tensor's first element is in memory that is mapped, on the host or on a device.
bool is_allocated(const host_request& request);

} // namespace debug_print::runtime

#endif

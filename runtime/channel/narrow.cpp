#include "channel/narrow.h"

#include "channel/decode.h"

#include <debug_print/detail/abi/trigger.h>

#include <cstddef>
#include <cstring>

namespace debug_print::runtime {
namespace {

// From a row-major position in the whole tensor to one among the selected elements.
u64 position_in_slice(u64 position, std::span<const axis> axes) {
  u64 result = 0;
  u64 inner = 1;
  for (size_t i = axes.size(); i-- > 0;) {
    const axis& a = axes[i];
    const auto index = static_cast<i64>(position % static_cast<u64>(a.extent));
    result += static_cast<u64>((index - a.start) / a.step) * inner;
    position /= static_cast<u64>(a.extent);
    inner *= static_cast<u64>(a.count);
  }
  return result;
}

// From a position among the kept elements to one in the whole tensor.
u64 position_in_tensor(u64 position, std::span<const axis> axes) {
  u64 result = 0;
  u64 inner = 1;
  for (size_t i = axes.size(); i-- > 0;) {
    result += static_cast<u64>(take_index(position, axes[i], true, i == 0)) * inner;
    inner *= static_cast<u64>(axes[i].extent);
  }
  return result;
}

} // namespace

bool needs_narrowing(std::span<const u8> message) {
  return message[offsetof(record_header, rank)] != 0 &&
         bit_copy<i64>(message[sizeof(record_header) + offsetof(axis, step)]) == step_left_to_host;
}

std::vector<u8> narrowed(std::span<const u8> message, const selection& options) {
  auto header = bit_copy<record_header>(message.front());
  std::vector<axis> axes(header.rank);
  const size_t axes_bytes = axes.size() * sizeof(axis);
  std::memcpy(axes.data(), &message[sizeof header], axes_bytes);
  element_counts counts = select_elements(header, axes.data(), options, max_solo_scan);
  if ((header.flags & has_offender) != 0)
    counts = focus_on(header, axes.data(), position_in_slice(header.offender, axes), options.edge);

  const size_t front = front_size(header);
  const size_t item_bytes = header.item_bytes;
  std::vector<u8> result(front +
                         (divide_up(counts.kept * item_bytes, sizeof(quad)) * sizeof(quad)));
  std::memcpy(result.data(), message.data(), front);
  std::memcpy(result.data(), &header, sizeof header);
  std::memcpy(&result[sizeof header], axes.data(), axes_bytes);
  for (u64 i = 0; i < counts.kept; ++i)
    std::memcpy(&result[front + (i * item_bytes)],
                &message[front + (position_in_tensor(i, axes) * item_bytes)], item_bytes);
  return result;
}

} // namespace debug_print::runtime

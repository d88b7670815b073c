#include "trace/pair/shards.h"

#include "trace/read/elements.h"

#include <algorithm>

namespace debug_print::tools {
namespace {

size_t axis_number(const record& r, i64 along) {
  return static_cast<size_t>(along < 0 ? along + std::ssize(r.axes) : along);
}

} // namespace

std::string obstacle_to_joining(std::span<const record> shards, i64 along) {
  const record& first = shards.front();
  const size_t number = axis_number(first, along);
  if (number >= first.axes.size())
    return fmt::format("a shard of shape {} has no axis {}", shape_text(full_shape(first)), along);
  const auto other_extents = [&](const record& r) {
    std::vector<i64> shape = full_shape(r);
    if (number < shape.size())
      shape[number] = 0;
    return shape;
  };
  for (const record& r : shards) {
    if (!r.has_elements || !is_whole(r) || !r.owners.empty())
      return "a shard is sliced, gathered, masked or not read, and so cannot be joined";
    if (r.type != first.type || r.schema != first.schema || r.item_bytes != first.item_bytes)
      return "its shards have different element types";
    if (other_extents(r) != other_extents(first))
      return fmt::format("shards of shapes {} and {} cannot be joined along axis {}",
                         shape_text(full_shape(first)), shape_text(full_shape(r)), along);
  }
  return "";
}

record joined(std::span<const record> shards, i64 along) {
  record whole = shards.front();
  const size_t number = axis_number(whole, along);
  std::vector<i64> shape = full_shape(whole);
  shape[number] = 0;
  u64 bytes = 0;
  for (const record& r : shards) {
    shape[number] += r.axes[number].extent;
    bytes += r.elements.view.size();
  }
  u64 rounds = bytes == 0 ? 0 : 1;
  for (size_t i = 0; i < number; ++i)
    rounds *= static_cast<u64>(shape[i]);

  const mapped_bytes elements = allocate_bytes(bytes);
  u8* next = elements.view.data();
  for (u64 round = 0; round < rounds; ++round)
    for (const record& r : shards) {
      const u64 size = r.elements.view.size() / rounds;
      next = std::ranges::copy(r.elements.view.subspan(round * size, size), next).out;
    }
  reshape(whole, shape);
  whole.elements = {elements.view, elements.owner};
  whole.process_rank.reset();
  whole.address.reset();
  whole.has_stride = false;
  whole.shape_text = whole.stride_text = "";
  return whole;
}

} // namespace debug_print::tools

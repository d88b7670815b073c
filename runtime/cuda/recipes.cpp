#include "cuda/recipes.h"

#include "process/derived_request.h"
#include "process/host_memory.h"

#include <bit>
#include <cstring>
#include <map>

namespace debug_print::runtime::cuda {
namespace {

bool trace_struct(const host_request& values, byte_source* sources) {
  constexpr size_t alignment = 4096;
  const auto size = static_cast<size_t>(values.layout.item_bits / 8);
  std::vector<u8> scratch(size + alignment);
  const size_t skipped = (0 - bit_copy<size_t>(scratch.data())) % alignment;
  return values.has_recipe() && values.recipe->trace_bytes != nullptr &&
         values.recipe->trace_bytes(&scratch[skipped], sources);
}

// Freeing would wait for the whole device, so a buffer is used again once its dump has run.
struct buffer {
  u64 address = 0;
  size_t bytes = 0;
  event_handle done = nullptr;
};

// A context's memory and events end with it.
using buffers_by_channel =
    std::map<std::weak_ptr<device_channel>, std::vector<buffer>, std::owner_less<>>;

buffer take_buffer(std::vector<buffer>& spares, size_t bytes) {
  const auto idle = std::ranges::find_if(spares, [&](const buffer& b) {
    return b.bytes == bytes && api().cuEventQuery(b.done) == cu::success;
  });
  buffer taken{0, bytes};
  if (idle != spares.end()) {
    taken = *idle;
    spares.erase(idle);
  } else {
    check(api().cuMemAlloc(&taken.address, bytes), "allocate room for the dump's tables");
  }
  return taken;
}

} // namespace

bool needs_recipe(const host_request& request) {
  return derived_request::behind(request) != nullptr || request.header.type == dtype::composite ||
         format_of(request.layout) != block_format::none;
}

std::optional<std::vector<u8>> write_recipe(const host_request& request, const selection& wanted) {
  const derived_request* const derived = derived_request::behind(request);
  const host_request& values = stored_part(request);
  device_recipe recipe{};
  recipe.values = values.layout;
  recipe.value_bytes = values.header.item_bytes;
  recipe.source_count = values.header.type == dtype::composite ? recipe.value_bytes : 0;
  record_header header = request.header;
  std::ranges::copy(request.axes, recipe.selected);
  const u64 count = select_elements(header, recipe.selected, wanted, 0).selected;
  std::ranges::transform(request.axes, recipe.shape, &axis::extent);
  if (derived != nullptr)
    recipe.parts = derived->parts;
  if (derived != nullptr && derived->scales) {
    recipe.value_bytes = sizeof(float);
    recipe.map = derived->map;
    recipe.scales = derived->scales->layout;
    recipe.scales_address = derived->scales->header.address;
  }

  std::vector<byte_source> sources(recipe.source_count);
  if (!sources.empty() && !trace_struct(values, sources.data()))
    return std::nullopt;
  const size_t mask_start = sizeof recipe + std::span(sources).size_bytes();
  std::vector<u8> bytes(mask_start + (recipe.parts.has_mask ? divide_up<u64>(count, 8) : 0));
  std::memcpy(bytes.data(), &recipe, sizeof recipe);
  std::ranges::copy(std::as_bytes(std::span(sources)),
                    reinterpret_cast<std::byte*>(bytes.data() + sizeof recipe));
  if (derived != nullptr && recipe.parts.has_mask) {
    index_walk walk({recipe.selected, header.rank});
    for (u64 i = 0; i < count; ++i, walk.next())
      bytes[mask_start + (i / 8)] |= static_cast<u8>(derived->holds(walk.index()) << (i % 8));
  }
  return bytes;
}

void with_recipe_on_device(const std::shared_ptr<device_channel>& channel, stream_handle stream,
                           std::span<const u8> recipe, const std::function<void(u64)>& launch) {
  static std::mutex mutex;
  static auto& all = *new buffers_by_channel;
  std::unique_lock lock(mutex);
  std::erase_if(all, [](const auto& entry) { return entry.first.expired(); });
  buffer own = take_buffer(all[channel], std::bit_ceil(recipe.size()));
  lock.unlock();

  channel->copy_in(own.address, recipe.data(), recipe.size());
  launch(own.address);
  // A graph may be replayed at any time, so it keeps its buffer.
  if (capturing_graph(stream) != nullptr)
    return;
  if (own.done == nullptr)
    check(api().cuEventCreate(&own.done, cu::event_disable_timing), "create an event");
  check(api().cuEventRecord(own.done, stream), "follow the dump");
  lock.lock();
  all[channel].push_back(own);
}

} // namespace debug_print::runtime::cuda

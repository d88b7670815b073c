#include "watch/held_values.h"

#include "core/reentry.h"
#include "cuda/queued_dump.h"
#include "process/host_memory.h"

#include <cstring>

namespace debug_print::runtime {
namespace {

std::optional<std::vector<u8>> read_selection(host_request request, const selection& wanted) {
  const element_counts counts = select_elements(request.header, request.axes, wanted, 0);
  if (request.header.status == view_status::too_large ||
      counts.kept * request.header.item_bytes > held_values::max_bytes)
    return std::nullopt;
  return read_host_elements(request, counts);
}

} // namespace

bool is_on_device(host_request request) { return cuda::queued_dump::plan(request).has_value(); }

u64 device_buffer_of(const host_request& request) {
  return is_on_device(request) ? cuda::buffer_id_at(request.header.address) : 0;
}

std::optional<held_values> held_values::copy(const host_request& request) {
  std::optional<std::vector<u8>> elements =
      is_on_device(request) ? std::nullopt : read_selection(request, selection());
  if (!elements)
    return std::nullopt;
  held_values held;
  held.request_ = request;
  held.request_.set_recipe(nullptr);
  held.elements_ = std::move(*elements);
  for (size_t i = 0; i < held.texts_.size(); ++i)
    held.texts_[i] = std::string_view(request.texts[i].data, request.texts[i].size);
  return held;
}

u64 held_values::fingerprint() const {
  u64 hash = std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(elements_.data()), elements_.size()});
  for (const axis& a : std::span(request_.axes, request_.header.rank))
    hash = mix(hash, static_cast<u64>(a.extent));
  return hash;
}

void held_values::dump() const {
  host_request request = request_;
  for (size_t i = 0; i < texts_.size(); ++i)
    request.texts[i] = {texts_[i].data(), static_cast<u32>(texts_[i].size())};
  // The address is only for the header.
  request.is_object = true;
  request.layout.count = -1;
  request.view = this;
  request.read = [](const void* view, const i64* index, void* item) {
    const auto& self = *static_cast<const held_values*>(view);
    const record_header& header = self.request_.header;
    i64 position = 0;
    for (int i = 0; i < header.rank; ++i)
      position = (position * self.request_.axes[i].extent) + index[i];
    std::memcpy(item, &self.elements_[static_cast<u64>(position) * header.item_bytes],
                header.item_bytes);
  };
  const forwarded_call forwarded;
  debug_print_dump_v1(&request);
}

bool is_allocated(const host_request& request) {
  selection first;
  first.sliced = true;
  for (slice& s : first.slices)
    s.stop = 1;
  return is_on_device(request) || read_selection(request, first).has_value();
}

} // namespace debug_print::runtime

#include "process/host_memory.h"

#include "process/derived_request.h"

#include <sys/uio.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <unordered_set>

namespace debug_print::runtime {
namespace {

// Asks the kernel, once for each page.
class page_checker {
public:
  bool can_read(u64 address, u64 size) {
    for (u64 page = address / page_bytes; page <= (address + size - 1) / page_bytes; ++page) {
      if (page != last_ && checked_.insert(page).second && !is_mapped(page))
        return false;
      last_ = page;
    }
    return true;
  }

private:
  static constexpr u64 page_bytes = 4096;

  static bool is_mapped(u64 page) {
    char byte = 0;
    const iovec to{&byte, 1};
    const iovec from{bit_copy<void*>(page * page_bytes), 1};
    // A sandbox may forbid the call itself; that says nothing against the memory.
    return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT;
  }

  u64 last_ = ~u64{0};
  std::unordered_set<u64> checked_;
};

bool is_checked(const host_request& request) {
  return !request.is_object && (request.header.flags & has_address) != 0;
}

bool read_item(const host_request& request, const i64* index, u8* item, page_checker& pages) {
  const linear_layout& layout = request.layout;
  const item_place place = place_in(request, index);
  if (is_checked(request) && !pages.can_read(place.address, place.bytes))
    return false;
  if (const block_format format = format_of(layout); format != block_format::none) {
    const float value = block_value(format, place);
    std::memcpy(item, &value, sizeof value);
  } else if (request.read != nullptr) {
    request.read(request.view, index, item);
  } else {
    layout.copy_item(item, place);
  }
  return true;
}

// The item is zeroed.
bool read_wide_item(const derived_request& derived, const i64* index, u8* item,
                    page_checker& pages) {
  if (!derived.holds(index)) {
    item[derived.scales ? sizeof(float) : derived.values.header.item_bytes] = 1;
    return true;
  }
  if (!read_item(derived.values, index, item, pages))
    return false;
  if (!derived.scales)
    return true;
  std::array<u8, sizeof(u64)> scale{};
  derived.lacks_scales =
      !read_item(*derived.scales, derived.scale_index(index).data(), scale.data(), pages);
  const quad all = derived.parts.scaled(bit_copy<u32>(*item), bit_copy<u64>(scale));
  std::memcpy(item, &all, derived.wide.header.item_bytes);
  return !derived.lacks_scales;
}

bool lies_in_order(const host_request& request, const element_counts& counts) {
  return counts.dense && request.read == nullptr && request.layout.item_bits >= 8 &&
         derived_request::behind(request) == nullptr &&
         format_of(request.layout) == block_format::none;
}

// The item at a row-major position among the kept elements, or among all the selected ones.
bool read_item_at(const host_request& request, u64 position, bool among_kept, u8* item,
                  page_checker& pages) {
  std::array<i64, max_rank> index{};
  for (size_t a = request.header.rank; a-- > 0;)
    index[a] = take_index(position, request.axes[a], among_kept, a == 0);
  const derived_request* const derived = derived_request::behind(request);
  return derived != nullptr ? read_wide_item(*derived, index.data(), item, pages)
                            : read_item(request, index.data(), item, pages);
}

} // namespace

void index_walk::next() {
  for (size_t i = axes_.size(); i-- > 0;) {
    index_[i] += axes_[i].step;
    if (index_[i] != axes_[i].start + (axes_[i].count * axes_[i].step))
      return;
    index_[i] = axes_[i].start;
  }
}

item_place place_in(const host_request& request, const i64* index) {
  const linear_layout& layout = request.layout;
  if (layout.count == linear_layout::scattered)
    return request.locate(request.view, index);
  if (layout.count < 0)
    return {request.header.address, 1, 0};
  i64 offset = 0;
  for (int a = 0; a < request.header.rank; ++a)
    offset += layout.offset_of(a, index[a]);
  const block_format format = format_of(layout);
  return format != block_format::none ? block_place(format, request.header.address, offset)
                                      : layout.locate(request.header.address, offset);
}

byte_reach reach_of(const linear_layout& layout) {
  long double lowest = 0;
  long double end = 1;
  for (int i = 0; i < layout.count; ++i)
    if (const axis_part& part = layout.parts[i]; part.axis >= 0)
      (part.stride < 0 ? lowest : end) += static_cast<long double>(part.extent - 1) * part.stride;
  const auto widen_to = [&](long double unit) {
    lowest = std::floor(lowest / unit) * unit;
    end = std::ceil(end / unit) * unit;
  };
  if (const block_format format = format_of(layout); format != block_format::none) {
    const block_facts block = facts_of_block(format);
    widen_to(block.values);
    return {lowest / block.values * block.bytes, end / block.values * block.bytes};
  }
  if (layout.count > 0 && layout.parts[0].axis == linear_layout::offset_swizzle_axis) {
    lowest += layout.parts[1].stride;
    end += layout.parts[1].stride;
    const auto all = static_cast<u64>(layout.parts[0].extent);
    widen_to(std::bit_ceil((layout.with_swizzle(all) ^ all) + 1));
  }
  return {(layout.first_bit + (lowest * layout.item_bits)) / 8,
          (layout.first_bit + (end * layout.item_bits)) / 8};
}

std::optional<std::vector<u8>> read_host_elements(const host_request& request,
                                                  const element_counts& counts) {
  const record_header& header = request.header;
  const bool checks = is_checked(request);
  const u64 size = counts.kept * header.item_bytes;
  page_checker pages;
  if (size == 0)
    return std::vector<u8>();
  if (lies_in_order(request, counts)) {
    const auto* first = bit_copy<const u8*>(header.address);
    if (checks && !pages.can_read(header.address, size))
      return std::nullopt;
    return std::vector<u8>(first, first + size);
  }
  if (checks && stored_part(request).layout.count < 0 && !pages.can_read(header.address, 1))
    return std::nullopt;

  std::vector<u8> bytes(size);
  for (u64 i = 0; i < counts.kept; ++i)
    if (!read_item_at(request, i, true, &bytes[i * header.item_bytes], pages))
      return std::nullopt;
  return bytes;
}

std::optional<summary> summarize_host_elements(const host_request& request) {
  // A broadcast view may have far more elements than memory has bytes.
  constexpr u64 most_scattered = u64{1} << 28;
  record_header header = request.header;
  auto axes = std::to_array(request.axes);
  const element_counts all = elide_axes(header, axes.data(), selection(), 0);
  const dtype_facts facts = facts_of(header.type);
  const bool is_dense = lies_in_order(request, all);
  page_checker pages;
  if (!facts.is_real() || header.status != view_status::ok ||
      (is_dense
           ? is_checked(request) && !pages.can_read(header.address, all.kept * header.item_bytes)
           : all.kept > most_scattered))
    return std::nullopt;
  summary result;
  std::vector<u8> copy(header.item_bytes);
  for (u64 i = 0; i < all.kept; ++i) {
    if (!is_dense && !read_item_at(request, i, false, copy.data(), pages))
      return std::nullopt;
    const u8* item =
        is_dense ? bit_copy<const u8*>(header.address + (i * header.item_bytes)) : copy.data();
    result.add(facts, bits_in({item, header.item_bytes}), i);
  }
  return result;
}

std::optional<u64> find_host_offender(const host_request& request, const element_counts& counts,
                                      const trigger_rule& trigger, trigger_counts& seen) {
  const record_header& header = request.header;
  if (header.status == view_status::ok && !trigger.applies_to(header)) {
    (has_floats(header) ? seen.unwritten : seen.not_floats) += counts.selected;
    return std::nullopt;
  }
  const std::optional<std::vector<u8>> read =
      header.status == view_status::ok ? read_host_elements(request, counts) : std::nullopt;
  if (!read) {
    ++seen.unreadable_tensors;
    return std::nullopt;
  }
  seen.checked += counts.selected;
  const std::vector<u8>& bytes = *read;
  for (u64 i = 0; i < bytes.size() / header.item_bytes; ++i) {
    const u8* const item = &bytes[i * header.item_bytes];
    if (header.type == dtype::composite
            ? trigger.is_offended_by(request.texts[element_schema], item)
            : trigger.is_offended_by(facts_of(header.type), load_bytes(item, header.item_bytes)))
      return i;
  }
  return std::nullopt;
}

} // namespace debug_print::runtime

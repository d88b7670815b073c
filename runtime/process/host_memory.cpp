#include "process/host_memory.h"

#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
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

bool lies_in_order(const host_request& request, const element_counts& counts) {
  return counts.dense && request.read == nullptr && request.layout.item_bits >= 8;
}

// The item at a row-major position among the kept elements, or among all the selected ones.
bool read_item(const host_request& request, u64 position, bool among_kept, page_checker& pages,
               u8* item) {
  const record_header& header = request.header;
  const bool checks = is_checked(request);
  std::array<i64, max_rank> index{};
  for (size_t a = header.rank; a-- > 0;)
    index[a] = take_index(position, request.axes[a], among_kept, a == 0);
  if (request.layout.count >= 0) {
    i64 offset = 0;
    for (int a = 0; a < header.rank; ++a)
      offset += request.layout.offset_of(a, index[static_cast<size_t>(a)]);
    const item_place place = request.layout.locate(header.address, offset);
    if (checks && !pages.can_read(place.address, place.bytes))
      return false;
    if (request.read == nullptr)
      request.layout.copy_item(item, place);
  }
  if (checks && request.layout.count == linear_layout::scattered) {
    const item_place place = request.locate(request.view, index.data());
    if (!pages.can_read(place.address, place.bytes))
      return false;
  }
  if (request.read != nullptr)
    request.read(request.view, index.data(), item);
  return true;
}

} // namespace

std::optional<std::vector<u8>> read_host_elements(const host_request& request,
                                                  const element_counts& counts) {
  const record_header& header = request.header;
  const bool is_linear = request.layout.count >= 0;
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
  if (checks && !is_linear && !pages.can_read(header.address, 1))
    return std::nullopt;

  std::vector<u8> bytes(size);
  for (u64 i = 0; i < counts.kept; ++i)
    if (!read_item(request, i, true, pages, &bytes[i * header.item_bytes]))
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
    if (!is_dense && !read_item(request, i, false, pages, copy.data()))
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
  const bool has_floats =
      facts_of(header.type).holds_floats() || (header.flags & has_float_fields) != 0;
  if (header.status == view_status::ok && !trigger.applies_to(header)) {
    (has_floats ? seen.unwritten : seen.not_floats) += counts.selected;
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

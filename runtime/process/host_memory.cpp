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

} // namespace

std::optional<std::vector<u8>> read_host_elements(const host_request& request,
                                                  const element_counts& counts) {
  const record_header& header = request.header;
  const bool is_linear = request.layout.count >= 0;
  const bool checks = !request.is_object && (header.flags & has_address) != 0;
  const u64 size = counts.kept * header.item_bytes;
  page_checker pages;
  if (size == 0)
    return std::vector<u8>();
  if (counts.dense && request.read == nullptr && request.layout.item_bits >= 8) {
    const auto* first = bit_copy<const u8*>(header.address);
    if (checks && !pages.can_read(header.address, size))
      return std::nullopt;
    return std::vector<u8>(first, first + size);
  }
  if (checks && !is_linear && !pages.can_read(header.address, 1))
    return std::nullopt;

  std::vector<u8> bytes(size);
  std::array<i64, max_rank> index{};
  for (u64 i = 0; i < counts.kept; ++i) {
    u64 position = i;
    for (size_t a = header.rank; a-- > 0;)
      index[a] = take_index(position, request.axes[a], true, a == 0);
    u8* item = &bytes[i * header.item_bytes];
    if (is_linear) {
      i64 offset = 0;
      for (int a = 0; a < header.rank; ++a)
        offset += request.layout.offset_of(a, index[static_cast<size_t>(a)]);
      const item_place place = request.layout.locate(header.address, offset);
      if (checks && !pages.can_read(place.address, place.bytes))
        return std::nullopt;
      if (request.read == nullptr)
        request.layout.copy_item(item, place);
    }
    if (checks && request.layout.count == linear_layout::scattered) {
      const item_place place = request.locate(request.view, index.data());
      if (!pages.can_read(place.address, place.bytes))
        return std::nullopt;
    }
    if (request.read != nullptr)
      request.read(request.view, index.data(), item);
  }
  return bytes;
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

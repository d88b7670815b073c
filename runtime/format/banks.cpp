#include "format/banks.h"

#include <debug_print/detail/abi/selection.h>

namespace debug_print::runtime {
namespace {

// Narrow elements may or may not be packed, and the strides of quantized ones count something else.
bool strides_tell_addresses(const record& r) {
  return r.address && r.has_stride && facts_of(r.type).bits >= 8 &&
         r.remark.find("quantized=") == std::string::npos;
}

u64 address_of(const record& r, u64 position) {
  i64 offset = 0;
  for (size_t i = r.axes.size(); i-- > 0;)
    offset += take_index(position, r.axes[i], true, i == 0) * r.axes[i].stride;
  return r.address.value_or(0) + (static_cast<u64>(offset) * r.item_bytes);
}

} // namespace

std::optional<record> banks_of(const record& tile) {
  if (!tile.holds_banks && !strides_tell_addresses(tile))
    return std::nullopt;
  std::vector<u8> banks(tile.kept_count());
  for (u64 i = 0; i < banks.size(); ++i)
    banks[i] = tile.holds_banks ? tile.item(i).front() : bank_of(address_of(tile, i));
  record result = tile;
  result.type = dtype::u8;
  result.item_bytes = 1;
  result.elements = shared_bytes::from(std::move(banks));
  return result;
}

} // namespace debug_print::runtime

#include "channel/unpack.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace debug_print::runtime {
namespace {

struct field {
  u32 offset;
  u32 bytes;
};

shared_bytes column_of(const record& r, field wanted) {
  const u64 count = r.kept_count();
  std::vector<u8> bytes(count * wanted.bytes);
  for (u64 i = 0; i < count; ++i)
    std::memcpy(&bytes[i * wanted.bytes], &r.item(i)[wanted.offset], wanted.bytes);
  return shared_bytes::from(std::move(bytes));
}

// One for each run, unless the slice steps along the last axis.
record_part scales_of(const record& r, const item_parts& parts) {
  const field scale{parts.scale_offset(), facts_of(parts.scale).bytes()};
  record_part result{"scales", parts.scale, r.axes, {}, r.owners};
  const axis& last = r.axes.back();
  if (last.step != 1 || r.kept_count() == 0) {
    result.elements = column_of(r, scale);
    return result;
  }
  const auto run = static_cast<i64>(parts.run);
  axis& runs = result.axes.back();
  runs.extent = divide_up(last.extent, run);
  runs.start = last.start / run;
  runs.count = runs.kept = divide_up(last.start + last.count, run) - runs.start;
  const u64 rows = r.kept_count() / static_cast<u64>(last.count);
  std::vector<u8> bytes(rows * static_cast<u64>(runs.count) * scale.bytes);
  result.owners.assign(r.owners.empty() ? 0 : bytes.size() / scale.bytes, absent);
  for (u64 row = 0, position = 0; row < rows; ++row)
    for (i64 index = last.start; index < last.start + last.count; ++index, ++position) {
      if (!r.is_present(position))
        continue;
      const u64 to =
          (row * static_cast<u64>(runs.count)) + static_cast<u64>((index / run) - runs.start);
      std::memcpy(&bytes[to * scale.bytes], &r.item(position)[scale.offset], scale.bytes);
      if (!result.owners.empty())
        result.owners[to] = 0;
    }
  result.elements = shared_bytes::from(std::move(bytes));
  return result;
}

} // namespace

void take_item_parts(record& r, std::string_view& schema, std::string_view& values) {
  if (!schema.starts_with(schema_wide))
    return;
  const item_parts& parts = r.wide.emplace(bit_copy<item_parts>(values.front()));
  schema.remove_prefix(1 + piece_at(schema, 1).size);
  values.remove_prefix(sizeof parts);
}

void unpack(record& r) {
  if (!r.wide)
    return;
  const item_parts parts = *std::exchange(r.wide, std::nullopt);
  const u32 value_bytes =
      r.type == dtype::composite ? r.item_bytes - sizeof(quad) : facts_of(r.type).bytes();
  r.is_masked = parts.has_mask;
  if (parts.run != 0)
    add_remark(r, fmt::format("quantized={}, scales={} per {}", name_of(parts.code),
                              name_of(parts.scale), parts.run));
  if (r.has_elements) {
    r.owners.resize(parts.has_mask ? r.kept_count() : 0);
    for (size_t i = 0; i < r.owners.size(); ++i)
      r.owners[i] = r.item(i)[value_bytes] != 0 ? absent : 0;
    // Only a trace needs the parts, and nothing is elided from one.
    if (parts.run != 0 && r.kept_count() == r.selected_count())
      r.parts = {{"codes", parts.code, r.axes,
                  column_of(r, {item_parts::code_offset, facts_of(parts.code).bytes()}), r.owners},
                 scales_of(r, parts)};
    r.elements = column_of(r, {0, value_bytes});
  }
  r.item_bytes = value_bytes;
}

} // namespace debug_print::runtime

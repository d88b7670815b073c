#include "process/descriptor_fields.h"

#include "core/value_text.h"

#include <algorithm>
#include <map>
#include <mutex>

namespace debug_print::runtime {
namespace {

// A program may encode new maps for every launch. The older half is forgotten when the newer is full.
struct tensor_map_book {
  static constexpr size_t half = 32768;
  std::mutex mutex;
  std::map<tensor_map_bits, field_list> newer;
  std::map<tensor_map_bits, field_list> older;
};

tensor_map_book& book() {
  static auto& instance = *new tensor_map_book;
  return instance;
}

// As the PTX manual lays out a matrix descriptor. Addresses and offsets are kept in units of 16 bytes.
void add_wgmma_fields(field_list& out, u64 word) {
  const auto add = [&](std::string_view name, dtype type, u64 value) {
    out.add_text(name);
    out.add_value(type, &value);
  };
  const auto bytes_at = [&](int bit) { return ((word >> bit) & low_bits(14)) * 16; };
  add("{start=", dtype::ptr, bytes_at(0));
  add(", leading_offset=", dtype::u32, bytes_at(16));
  add(", stride_offset=", dtype::u32, bytes_at(32));
  add(", base_offset=", dtype::u32, (word >> 49) & 7);
  add(", swizzle=", dtype::u32, word >> 62 == 0 ? 0 : 256 >> (word >> 62));
  out.add_text("B}");
}

void add_tensor_map_fields(field_list& out, const tensor_map_bits& bits) {
  const field_list fields = recall_tensor_map(bits).value_or(field_list{
      "<not known: debug_print did not see this tensor map encoded, or it was edited since>", {}});
  out.add_text(fields.schema);
  out.add_bytes(fields.values.data(), fields.values.size());
}

// Whether the text so far ends with the mark, which it then loses.
bool take_mark(field_list& out, std::string_view mark) {
  if (!out.schema.ends_with(mark))
    return false;
  out.schema.resize(out.schema.size() - mark.size());
  return true;
}

field_list read_item(std::string_view schema, std::span<const u8> values) {
  field_list out;
  for (size_t at = 0; at < schema.size();) {
    const schema_piece piece = piece_at(schema, at);
    const size_t bytes = size_t{piece.count} * facts_of(piece.type).bytes();
    if (bytes == sizeof(tensor_map_bits) && take_mark(out, DEBUG_PRINT_SCHEMA_TENSOR_MAP)) {
      add_tensor_map_fields(out, bit_copy<tensor_map_bits>(values.front()));
    } else if (bytes == sizeof(u64) && take_mark(out, DEBUG_PRINT_SCHEMA_WGMMA)) {
      add_wgmma_fields(out, bits_in(values));
    } else {
      out.add_text(schema.substr(at, piece.size));
      out.add_bytes(values.data(), bytes);
    }
    at += piece.size;
    values = values.subspan(bytes);
  }
  return out;
}

// A record has one schema, so items that need different ones become texts of one length.
void turn_into_texts(std::span<field_list> items) {
  std::vector<std::string> texts;
  size_t longest = 0;
  for (const field_list& item : items) {
    text_buffer words;
    write_composite(words, item.schema, item.values, {});
    longest = std::max(longest, texts.emplace_back(words.view()).size());
  }
  for (size_t i = 0; i < items.size(); ++i) {
    texts[i].resize(longest);
    items[i] = {{schema_quote}, {}};
    items[i].add_array(dtype::u8, texts[i].data(), static_cast<u32>(longest));
    items[i].schema += schema_quote;
  }
}

} // namespace

void field_list::add_bytes(const void* first, size_t size) {
  values.insert(values.end(), static_cast<const u8*>(first), static_cast<const u8*>(first) + size);
}

void field_list::add_value(dtype type, const void* value) {
  schema += {schema_value, static_cast<char>(type)};
  add_bytes(value, facts_of(type).bytes());
}

void field_list::add_array(dtype type, const void* first, u32 count) {
  schema += {schema_array, static_cast<char>(type)};
  schema.append(reinterpret_cast<const char*>(&count), sizeof count);
  add_bytes(first, size_t{count} * facts_of(type).bytes());
}

void remember_tensor_map(const tensor_map_bits& bits, const field_list& fields) {
  tensor_map_book& all = book();
  const std::scoped_lock lock(all.mutex);
  if (all.newer.size() >= tensor_map_book::half)
    all.older = std::exchange(all.newer, {});
  all.newer.insert_or_assign(bits, fields);
}

std::optional<field_list> recall_tensor_map(const tensor_map_bits& bits) {
  tensor_map_book& all = book();
  const std::scoped_lock lock(all.mutex);
  if (!all.newer.contains(bits))
    all.newer.insert(all.older.extract(bits));
  const auto found = all.newer.find(bits);
  return found != all.newer.end() ? std::optional(found->second) : std::nullopt;
}

bool holds_descriptors(const record& r) {
  return r.type == dtype::composite && !r.holds_banks && !r.elements.view.empty() &&
         (r.schema.find(DEBUG_PRINT_SCHEMA_TENSOR_MAP) != std::string::npos ||
          r.schema.find(DEBUG_PRINT_SCHEMA_WGMMA) != std::string::npos);
}

record with_descriptors_read(const record& r) {
  std::vector<field_list> items;
  items.reserve(r.kept_count());
  for (u64 i = 0; i < r.kept_count(); ++i)
    items.push_back(read_item(r.schema, r.item(i)));
  if (std::ranges::adjacent_find(items, std::not_equal_to(), &field_list::schema) != items.end())
    turn_into_texts(items);
  record result = r;
  result.schema = items.front().schema;
  result.item_bytes = std::max<u32>(static_cast<u32>(items.front().values.size()), 1);
  std::vector<u8> bytes(items.size() * result.item_bytes);
  for (size_t i = 0; i < items.size(); ++i)
    std::ranges::copy(items[i].values, &bytes[i * result.item_bytes]);
  result.elements = shared_bytes::from(std::move(bytes));
  return result;
}

} // namespace debug_print::runtime

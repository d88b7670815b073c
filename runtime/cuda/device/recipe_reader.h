// Reads a tensor that host code dumps, where its items must be made from what is in memory: masked,
// scaled or quantized elements, and structs. Device code.
#ifndef DEBUG_PRINT_CUDA_DEVICE_RECIPE_READER_H
#define DEBUG_PRINT_CUDA_DEVICE_RECIPE_READER_H

#include "cuda/device/device_code.h"

#include <debug_print/detail/grid/grid_dump.h>

// Once in the runtime's PTX, which every process that dumps has to load.
#define DEBUG_PRINT_OUT_OF_LINE static __attribute__((device, noinline))

namespace debug_print::detail {

struct recipe_reader {
  static constexpr u32 max_item_quads = 1;

  u64 ordinal; // among the selected elements
  i64 offset;
  i64 scale_offset;

  DEBUG_PRINT_DEVICE_FN static const device_recipe& recipe_of(const outgoing_record& d) {
    return *static_cast<const device_recipe*>(d.view);
  }
  DEBUG_PRINT_DEVICE_FN static bool verbatim(const outgoing_record& /*d*/) { return false; }

  __attribute__((device, noinline)) void seek(const outgoing_record& d, u64 position,
                                              bool among_kept) {
    const device_recipe& recipe = recipe_of(d);
    i64 index[max_rank];
    u64 inner = 1;
    ordinal = offset = scale_offset = 0;
    DEBUG_PRINT_ROLLED
    for (int i = d.header.rank - 1; i >= 0; --i) {
      const axis& a = d.axes()[i];
      index[i] = take_index(position, a, among_kept, i == 0);
      offset += recipe.values.offset_of(i, index[i]);
      // A trigger narrows the record's own axes.
      const axis& whole = recipe.selected[i];
      ordinal += static_cast<u64>((index[i] - whole.start) / whole.step) * inner;
      inner *= static_cast<u64>(whole.count);
    }
    if (recipe.parts.run == 0)
      return;
    i64 scale_index[max_rank];
    recipe.map.find(recipe.shape, index, scale_index);
    DEBUG_PRINT_ROLLED
    for (int i = 0; i < recipe.map.scale_rank; ++i)
      scale_offset += recipe.scales.offset_of(i, scale_index[i]);
  }

  DEBUG_PRINT_DEVICE_FN bool is_masked(const device_recipe& recipe) const {
    return recipe.parts.has_mask && ((recipe.mask()[ordinal / 8] >> (ordinal % 8)) & 1) == 0;
  }

  // Up to a quad of a struct's packed values.
  __attribute__((device, noinline)) quad pack(const outgoing_record& d, u32 first,
                                              u32 bytes) const {
    const device_recipe& recipe = recipe_of(d);
    const auto* object =
        bit_copy<const u8*>(recipe.values.locate(d.header.address, offset).address);
    quad result{};
    DEBUG_PRINT_ROLLED
    for (u32 i = 0; i < sizeof(quad); ++i)
      shift_in(result, i < bytes ? recipe.sources()[first + i].read(object) : 0, 8);
    return result;
  }

  // The item's bytes from `first` on, which is a multiple of a quad's.
  __attribute__((device, noinline)) quad quad_at(const outgoing_record& d, u32 first) const {
    const device_recipe& recipe = recipe_of(d);
    if (is_masked(recipe)) {
      const u32 flag = recipe.value_bytes - first;
      return {flag < 8 ? u64{1} << (8 * flag) : 0, flag == 8};
    }
    if (first >= recipe.value_bytes)
      return {};
    if (d.header.type == dtype::composite)
      return pack(d, first, sizeof(quad));
    if (const block_format format = format_of(recipe.values); format != block_format::none)
      return {bit_copy<u32>(block_value(format, block_place(format, d.header.address, offset))), 0};
    const quad item = load(recipe.values, d.header.address, offset);
    return recipe.parts.run == 0
               ? item
               : recipe.parts.scaled(item.low,
                                     load(recipe.scales, recipe.scales_address, scale_offset).low);
  }

  DEBUG_PRINT_DEVICE_FN void read(const outgoing_record& d, quad* item) const {
    *item = quad_at(d, 0);
  }

  DEBUG_PRINT_DEVICE_FN bool offends(const outgoing_record& d) const {
    const trigger_rule& trigger = channel_of(d).options.trigger;
    if (is_masked(recipe_of(d)))
      return false;
    // A number is checked as a struct of one field.
    const bool is_struct = d.header.type == dtype::composite;
    const text schema = d.texts[element_schema];
    u32 first = 0;
    DEBUG_PRINT_ROLLED
    for (u32 at = 0; at < (is_struct ? schema.size : 1);) {
      const schema_piece piece =
          is_struct ? piece_at(schema, at) : schema_piece{1, 1, d.header.type, false};
      const dtype_facts type = facts_of(piece.type);
      at += piece.size;
      DEBUG_PRINT_ROLLED
      for (u32 i = 0; i < piece.count; ++i, first += type.bytes())
        if (type.holds_floats() &&
            trigger.is_offended_by(type, is_struct ? pack(d, first, type.bytes()) : quad_at(d, 0)))
          return true;
    }
    return false;
  }

private:
  DEBUG_PRINT_OUT_OF_LINE quad load(const linear_layout& layout, u64 base, i64 at) {
    const item_place place = layout.locate(base, at);
    quad item = load_item(place.address, place.bytes);
    item.low = (item.low >> place.shift) & low_bits(layout.item_bits);
    return item;
  }
};

DEBUG_PRINT_DEVICE_FN void find_offender(recipe_reader cursor, outgoing_record& d, u32 step) {
  DEBUG_PRINT_ROLLED
  for (; d.scanned < d.counts.selected; d.scanned += step) {
    cursor.seek(d, d.scanned, false);
    if (cursor.offends(d))
      return;
  }
}

// An item of more than a quad is a whole number of them.
template <>
DEBUG_PRINT_DEVICE_FN void write_items<recipe_reader>(const outgoing_record& d,
                                                      const open_chunk& chunk) {
  const u32 bytes = d.header.item_bytes;
  DEBUG_PRINT_ROLLED
  for (u32 index = chunk.clamp(d.run.end) + chunk.rank; index < chunk.clamp(d.items_end);
       index += chunk.writers) {
    const u64 first = u64{index - d.items_start} * sizeof(quad);
    u64 position = quotient(first, bytes);
    const auto within = static_cast<u32>(first - (position * bytes));
    quad result{};
    DEBUG_PRINT_ROLLED
    for (u32 filled = 0; filled < sizeof(quad); filled += bytes, ++position) {
      quad item{};
      if (recipe_reader cursor; position < d.counts.kept) {
        cursor.seek(d, position, true);
        item = cursor.quad_at(d, within);
      }
      if (bytes >= sizeof(quad))
        result = item;
      else
        shift_in(result, item.low, 8 * bytes);
    }
    chunk.put(index, result);
  }
}

} // namespace debug_print::detail

#undef DEBUG_PRINT_OUT_OF_LINE

#endif

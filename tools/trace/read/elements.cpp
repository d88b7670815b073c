#include "trace/read/elements.h"

#include <algorithm>
#include <cstring>

namespace debug_print::tools {
namespace {

constexpr i64 max_tile_items = 4096;

struct copy_axis {
  i64 count;
  i64 from_step; // in bytes
  i64 to_step;
};

void copy_tile(const u8* from, u8* to, size_t item_bytes, std::span<const copy_axis> axes) {
  if (axes.empty()) {
    std::memcpy(to, from, item_bytes);
    return;
  }
  const copy_axis& a = axes.front();
  for (i64 i = 0; i < a.count; ++i)
    copy_tile(from + (i * a.from_step), to + (i * a.to_step), item_bytes, axes.subspan(1));
}

// Halving the longest axis keeps both sides local, so that a transposition touches few pages.
void copy_halves(const u8* from, u8* to, size_t item_bytes, std::span<copy_axis> axes, i64 items) {
  if (items <= max_tile_items) {
    copy_tile(from, to, item_bytes, axes);
    return;
  }
  copy_axis& longest = *std::ranges::max_element(axes, {}, &copy_axis::count);
  const i64 whole = longest.count;
  const i64 half = longest.count = whole / 2;
  copy_halves(from, to, item_bytes, axes, items / whole * longest.count);
  longest.count = whole - half;
  copy_halves(from + (half * longest.from_step), to + (half * longest.to_step), item_bytes, axes,
              items / whole * longest.count);
  longest.count = whole;
}

std::vector<i64> list(const record& r, i64 axis::* field) {
  std::vector<i64> values(r.axes.size());
  std::ranges::transform(r.axes, values.begin(), field);
  return values;
}

} // namespace

std::vector<i64> held_shape(const record& r) { return list(r, &axis::count); }

std::vector<i64> full_shape(const record& r) { return list(r, &axis::extent); }

std::vector<i64> squeezed(std::vector<i64> shape) {
  std::erase(shape, 1);
  return shape;
}

bool is_whole(const record& r) {
  return std::ranges::all_of(
      r.axes, [](const axis& a) { return a.count == a.extent && (a.count <= 1 || a.step == 1); });
}

std::optional<u64> bytes_for(dtype type, std::span<const i64> shape) {
  u64 bytes = std::ranges::count(shape, 0) == 0 ? facts_of(type).bytes() : 0;
  for (const i64 extent : shape)
    if (__builtin_mul_overflow(bytes, extent, &bytes))
      return std::nullopt;
  return bytes;
}

record dense_array(std::string name, dtype type, std::span<const i64> shape,
                   shared_bytes elements) {
  record r;
  r.name = std::move(name);
  r.type = type;
  r.item_bytes = facts_of(type).bytes();
  r.has_elements = true;
  r.elements = std::move(elements);
  reshape(r, shape);
  return r;
}

void reshape(record& r, std::span<const i64> shape) {
  r.axes.clear();
  for (const i64 extent : shape)
    r.axes.push_back(whole_axis(extent, 0));
}

std::optional<dtype> type_of_width(std::span<const dtype> types, u64 bytes) {
  const auto found = std::ranges::find(types, bytes, [](dtype t) { return facts_of(t).bytes(); });
  return found == types.end() ? std::nullopt : std::optional(*found);
}

mapped_bytes pack(const u8* first, size_t item_bytes, std::span<const i64> shape,
                  std::span<const i64> strides) {
  if (std::ranges::count(shape, 0) != 0)
    return allocate_bytes(0);
  std::vector<copy_axis> axes(shape.size());
  const auto size = static_cast<i64>(item_bytes);
  i64 items = 1;
  for (size_t i = shape.size(); i-- > 0; items *= shape[i])
    axes[i] = {shape[i], strides[i] * size, items * size};
  mapped_bytes packed = allocate_bytes(static_cast<u64>(items * size));
  copy_halves(first, packed.view.data(), item_bytes, axes, items);
  return packed;
}

void narrow(record& r, std::span<const axis> wanted) {
  const bool empty = std::ranges::count(wanted, 0, &axis::count) != 0;
  std::vector<i64> strides(r.axes.size());
  i64 first = 0;
  i64 stride = 1;
  for (size_t i = r.axes.size(); i-- > 0;) {
    axis& a = r.axes[i];
    const axis& w = wanted[i];
    const i64 step = w.count > 1 ? w.step : 1;
    if (!empty && r.has_elements) {
      first += w.start * stride;
      strides[i] = step * stride;
      stride *= a.count;
    }
    a.start += w.count == 0 ? 0 : w.start * a.step;
    a.step *= step;
    a.count = a.kept = w.count;
  }
  if (!r.has_elements)
    return;
  const std::vector<i64> shape = held_shape(r);
  const mapped_bytes items =
      pack(r.elements.view.data() + (first * r.item_bytes), r.item_bytes, shape, strides);
  r.elements = {items.view, items.owner};
  if (!r.owners.empty()) {
    const mapped_bytes owners =
        pack(reinterpret_cast<const u8*>(r.owners.data() + first), sizeof(int), shape, strides);
    r.owners.resize(r.kept_count());
    std::ranges::copy(owners.view, reinterpret_cast<u8*>(r.owners.data()));
  }
}

void apply_slices(record& r, std::span<const slice> slices) {
  if (slices.empty() || r.axes.empty() || r.status != view_status::ok || !r.has_elements)
    return;
  std::vector<axis> wanted;
  for (const axis& a : r.axes) {
    wanted.push_back(whole_axis(a.count, 0));
    if (wanted.size() <= slices.size())
      apply_slice(wanted.back(), slices[wanted.size() - 1]);
  }
  narrow(r, wanted);
}

} // namespace debug_print::tools

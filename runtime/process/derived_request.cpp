#include "process/derived_request.h"

#include <algorithm>

namespace debug_print::runtime {
namespace {

std::array<i64, max_rank> shape_of(const host_request& request) {
  std::array<i64, max_rank> shape{};
  std::ranges::transform(std::span(request.axes, request.header.rank), shape.begin(),
                         &axis::extent);
  return shape;
}

text text_of(const std::string& words) { return {words.data(), static_cast<u32>(words.size())}; }

} // namespace

bool derived_request::is_needed_for(const host_request& request) {
  return request.has_recipe() &&
         (request.recipe->holds != nullptr || request.recipe->scales != nullptr);
}

const derived_request* derived_request::behind(const host_request& request) {
  return request.layout.count == linear_layout::derived
             ? static_cast<const derived_request*>(request.view)
             : nullptr;
}

derived_request::derived_request(const host_request& request)
    : values(request), map(request.recipe->map), wide(request), shape_(shape_of(request)) {
  const host_recipe& recipe = *request.recipe;
  record_header& header = wide.header;
  view_status status = view_status::ok;
  parts.has_mask = recipe.holds != nullptr;
  if (parts.has_mask && ((recipe.mask_ranks >> header.rank) & 1) == 0)
    status = view_status::unfit_mask;
  if (recipe.scales != nullptr) {
    scales = *recipe.scales;
    parts.run = static_cast<u64>(std::max<i64>(map.run, 1));
    parts.code = std::exchange(header.type, dtype::f32);
    parts.scale = scales->header.type;
    status = status == view_status::ok ? fit_scales() : status;
  }
  header.status = header.status == view_status::ok ? status : header.status;
  header.item_bytes = parts.item_bytes(header.item_bytes);

  // What a kernel's wide_notation comes to.
  constexpr std::array<char, 7> start{schema_wide, schema_array, static_cast<char>(dtype::i64), 2};
  schema_.assign(start.begin(), start.end())
      .append(request.texts[layout_schema].data, request.texts[layout_schema].size);
  notation_.assign(reinterpret_cast<const char*>(&parts), sizeof parts)
      .append(request.texts[layout_values].data, request.texts[layout_values].size);
  wide.texts[layout_schema] = text_of(schema_);
  wide.texts[layout_values] = text_of(notation_);
  wide.set_recipe(nullptr);
  wide.layout.count = linear_layout::derived;
  wide.view = this;
}

view_status derived_request::fit_scales() {
  host_request& own = *scales;
  map.rank = values.header.rank;
  if (!can_be_scaled(parts.code) || format_of(values.layout) != block_format::none ||
      own.header.status != view_status::ok || !map.fits(shape_.data(), shape_of(own).data()))
    return view_status::unfit_scales;
  if (own.axes[0].extent == scale_map::unbounded)
    own.axes[0].extent = own.layout.parts[0].extent = map.count(shape_.data());
  const bool is_null = (own.header.flags & has_address) != 0 && own.header.address == 0;
  return is_null && map.count(shape_.data()) != 0 ? view_status::unread_scales : view_status::ok;
}

bool derived_request::holds(const i64* index) const {
  return !parts.has_mask || values.recipe->holds(values.recipe->mask, values.header.rank, index);
}

std::array<i64, max_rank> derived_request::scale_index(const i64* index) const {
  std::array<i64, max_rank> result{};
  map.find(shape_.data(), index, result.data());
  return result;
}

const host_request& stored_part(const host_request& request) {
  const derived_request* derived = derived_request::behind(request);
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a request outlives its dump
  return derived != nullptr ? derived->values : request;
}

} // namespace debug_print::runtime

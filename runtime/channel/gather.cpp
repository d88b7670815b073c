#include "channel/gather.h"

#include "core/text.h"
#include "core/value_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <limits>

namespace debug_print::runtime {
namespace {

constexpr double max_joined_elements = 1 << 24;

// The integers in a tensor of coordinates, in order. A tuple's constant parts are in its text.
std::vector<i64> integers_in(const record& r) {
  text_buffer all;
  const dtype_facts facts = facts_of(r.type);
  if (!r.has_elements || facts.is_float() || !(facts.is_real() || r.type == dtype::composite))
    return {};
  for (u64 i = 0; i < r.kept_count(); ++i) {
    write_item(all, r, i, {});
    all.put(',');
  }
  std::vector<i64> numbers;
  for (std::string_view rest = all.view(); !rest.empty();) {
    std::string_view word = rest.substr(0, rest.find_first_of(",()[]{}= "));
    rest.remove_prefix(word.size() + 1);
    word.remove_prefix(word.starts_with('_') ? 1 : 0);
    if (const std::optional<i64> number = to_number<i64>(word))
      numbers.push_back(*number);
  }
  return numbers;
}

// The first fragment's description, with room for a tensor of this shape, all absent.
record blank_tensor(const record& like, const std::vector<i64>& shape, std::vector<u8>& bytes) {
  record r = like;
  r.axes.clear();
  for (const i64 extent : shape)
    r.axes.push_back(whole_axis(extent, 0));
  r.address.reset();
  r.parts.clear();
  r.has_stride = false;
  r.shape_text = r.stride_text = "";
  r.remark.erase(0, r.remark.find(torn_remark));
  r.owners.assign(r.kept_count(), absent);
  bytes.assign(r.kept_count() * r.item_bytes, 0);
  return r;
}

record join_by_thread(const std::vector<fragment>& fragments, thread_group group) {
  const record& first = fragments.front().values;
  std::vector<i64> shape{group.size};
  for (const axis& a : first.axes)
    shape.push_back(a.extent);
  std::vector<u8> bytes;
  record joined = blank_tensor(first, shape, bytes);
  const u64 row = first.kept_count();
  for (const fragment& f : fragments) {
    const u64 start = (f.thread - group.first) * row;
    std::ranges::copy(f.values.elements.view, bytes.data() + (start * first.item_bytes));
    for (u64 i = 0; i < row; ++i)
      joined.owners[start + i] = f.values.is_present(i) ? static_cast<int>(f.thread) : absent;
  }
  joined.elements = shared_bytes::from(std::move(bytes));
  add_remark(joined, first.gather == gather_scope::warp ? "axis0=lane" : "axis0=thread");
  return joined;
}

struct placement {
  std::vector<std::vector<i64>> coordinates; // of each fragment
  std::vector<i64> origin;
  std::vector<i64> shape;
};

std::optional<placement> place(const std::vector<fragment>& fragments) {
  placement p;
  const u64 count = fragments.front().values.kept_count();
  for (const fragment& f : fragments)
    p.coordinates.push_back(f.coordinates ? integers_in(*f.coordinates) : std::vector<i64>());
  const size_t size = p.coordinates.front().size();
  if (count == 0 || size == 0 || size % count != 0 || size / count > max_rank ||
      std::ranges::any_of(p.coordinates, [&](const auto& c) { return c.size() != size; }))
    return std::nullopt;

  const size_t rank = size / count;
  p.origin.assign(rank, std::numeric_limits<i64>::max());
  std::vector<i64> last(rank, std::numeric_limits<i64>::min());
  for (const std::vector<i64>& numbers : p.coordinates)
    for (size_t i = 0; i < size; ++i) {
      if (numbers[i] == no_place)
        continue;
      p.origin[i % rank] = std::min(p.origin[i % rank], numbers[i]);
      last[i % rank] = std::max(last[i % rank], numbers[i]);
    }
  double elements = 1;
  for (size_t i = 0; i < rank; ++i) {
    elements *= static_cast<double>(last[i]) - static_cast<double>(p.origin[i]) + 1;
    if (elements > max_joined_elements || last[i] < p.origin[i])
      return std::nullopt;
    p.shape.push_back(last[i] - p.origin[i] + 1);
  }
  return p;
}

record join_at(const std::vector<fragment>& fragments, const placement& p) {
  std::vector<u8> bytes;
  record joined = blank_tensor(fragments.front().values, p.shape, bytes);
  u64 clashes = 0;
  for (size_t f = 0; f < fragments.size(); ++f) {
    const record& values = fragments[f].values;
    const i64* coordinate = p.coordinates[f].data();
    for (u64 i = 0; i < values.kept_count(); ++i) {
      if (std::find(coordinate, coordinate + p.shape.size(), no_place) !=
          coordinate + p.shape.size()) {
        coordinate += p.shape.size();
        continue;
      }
      u64 position = 0;
      for (size_t a = 0; a < p.shape.size(); ++a)
        position = (position * static_cast<u64>(p.shape[a])) +
                   static_cast<u64>(*coordinate++ - p.origin[a]);
      if (!values.is_present(i))
        continue;
      u8* to = &bytes[position * values.item_bytes];
      if (joined.owners[position] == absent) {
        std::ranges::copy(values.item(i), to);
        joined.owners[position] = static_cast<int>(fragments[f].thread);
      } else if (std::memcmp(to, values.item(i).data(), values.item_bytes) != 0) {
        ++clashes;
      }
    }
  }
  joined.elements = shared_bytes::from(std::move(bytes));
  if (std::ranges::any_of(p.origin, [](i64 start) { return start != 0; }))
    add_remark(joined, fmt::format("origin=({})", fmt::join(p.origin, ", ")));
  if (clashes != 0)
    add_remark(joined, fmt::format("clashes={} (the lowest thread's value is shown)", clashes));
  return joined;
}

bool can_join(const record& a, const record& b) {
  return b.status == view_status::ok && a.type == b.type && a.schema == b.schema &&
         a.axes.size() < max_rank &&
         std::ranges::equal(a.axes, b.axes, {}, &axis::extent, &axis::extent);
}

} // namespace

std::vector<record> join(std::vector<fragment> fragments, thread_group group) {
  std::ranges::sort(fragments, {}, &fragment::thread);
  record& first = fragments.front().values;
  if (first.status != view_status::ok && std::ranges::all_of(fragments, [&](const auto& f) {
        return f.values.status == first.status;
      }))
    return {std::move(first)};
  if (!std::ranges::all_of(fragments, [&](const auto& f) { return can_join(first, f.values); })) {
    std::vector<record> apart;
    for (fragment& f : fragments) {
      f.values.gather = gather_scope::none;
      add_remark(f.values, "not gathered (the threads' fragments differ)");
      apart.push_back(std::move(f.values));
    }
    return apart;
  }
  if (!first.has_elements) {
    add_remark(first, fragment_remark);
    return {std::move(first)};
  }
  if (const std::optional<placement> p = place(fragments))
    return {join_at(fragments, *p)};
  record joined = join_by_thread(fragments, group);
  if (fragments.front().coordinates)
    add_remark(joined, "coords ignored (they must be integers, the same number for each element, "
                       "spanning at most 2^24 elements)");
  return {std::move(joined)};
}

} // namespace debug_print::runtime

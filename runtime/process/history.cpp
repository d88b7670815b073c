#include "process/history.h"

#include "core/value_text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace debug_print::runtime {
namespace {

constexpr u64 most_bytes = u64{256} << 20;

u64 bytes_of(const record& r) {
  u64 bytes = sizeof r + r.elements.view.size() + (r.owners.size() * sizeof(int));
  for (const record_part& part : r.parts)
    bytes += part.elements.view.size();
  return bytes;
}

void copy_out(shared_bytes& borrowed) {
  borrowed = shared_bytes::from({borrowed.view.begin(), borrowed.view.end()});
}

} // namespace

record& history::add(const record& r, u64 most) {
  bytes_ += bytes_of(r);
  for (; !entries_.empty() && (entries_.size() >= most || bytes_ > most_bytes); ++dropped_) {
    bytes_ -= bytes_of(entries_.front().value);
    entries_.pop_front();
  }
  record& kept = entries_.emplace_back(entry{r}).value;
  copy_out(kept.elements);
  for (record_part& part : kept.parts)
    copy_out(part.elements);
  return kept;
}

void history::end_launch(const finished_launch& launch) {
  const auto key = [](const launch_origin& o) {
    return std::tie(o.kernel, o.number, o.replay, o.device);
  };
  const auto last = std::find_if(entries_.rbegin(), entries_.rend(), [&](const entry& e) {
    return e.end || (e.value.launch && key(*e.value.launch) == key(launch.origin));
  });
  if (last != entries_.rend() && !last->end)
    last->end = launch;
}

void judge(record& r, trigger_rule trigger, trigger_counts& seen) {
  const bool is_struct = r.type == dtype::composite;
  seen.unreadable_tensors += r.status != view_status::ok ? 1 : 0;
  if (!r.has_elements)
    return;
  const bool has_floats = is_struct || facts_of(r.type).holds_floats();
  if (!has_floats || (r.may_be_unwritten && !trigger.checks_unwritten)) {
    (has_floats ? seen.unwritten : seen.not_floats) += r.kept_count();
    return;
  }
  seen.checked += r.kept_count();
  if (r.means_infinity)
    trigger.bound = trigger_rule{}.bound;
  const text schema{r.schema.data(), static_cast<u32>(r.schema.size())};
  for (u64 i = 0, count = r.kept_count(); i < count && !r.offends; ++i) {
    const u8* const item = r.item(i).data();
    r.offends =
        r.is_present(i) &&
        (is_struct ? trigger.is_offended_by(schema, item)
                   : trigger.is_offended_by(facts_of(r.type), load_bytes(item, r.item_bytes)));
    if (r.offends && !r.axes.empty()) {
      text_buffer value;
      write_item(value, r, i, {});
      add_remark(r,
                 fmt::format("offender={} at [{}]", value.view(), fmt::join(r.index_of(i), ", ")));
    }
  }
}

} // namespace debug_print::runtime

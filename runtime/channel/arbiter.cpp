#include "channel/arbiter.h"

namespace debug_print::runtime {
namespace {

// Past this, the oldest record is printed undecided: too much is better than unbounded memory.
constexpr u64 max_held_bytes = u64{32} << 20;

u64 weight_of(const record& r) { return sizeof(fragment) + 256 + r.elements.view.size(); }

} // namespace

arbiter::candidate arbiter::candidate_of(const record_header& header) {
  const u32 width = threads_in(header.gather);
  return {header.block[2], header.block[1], header.block[0], header.linear_thread / width * width};
}

void arbiter::note_candidate(const record_header& header) {
  const candidate sender = candidate_of(header);
  candidate& lowest = lowest_.try_emplace(header.election, sender).first->second;
  lowest = std::min(lowest, sender);
}

bool arbiter::is_withdrawn(const entry& held) const {
  return held.is_fallback && lowest_.at(held.election) < held.sender;
}

void arbiter::add(const record_header& header, record&& r) {
  if (lets_through(header)) {
    deliver_(std::move(r));
    return;
  }

  const std::pair sender(r.thread ? r.thread->block : std::array<u32, 3>{}, header.linear_thread);
  if (r.kind == record_kind::coordinates) {
    coordinates_.insert_or_assign(sender, std::move(r));
    return;
  }
  held_bytes_ += weight_of(r);
  entry& into = entry_for(header, r);
  into.parts.push_back({header.linear_thread, std::move(r), {}});
  fragment& part = into.parts.back();
  if (auto node = coordinates_.extract(sender);
      node && node.mapped().site == part.values.site && node.mapped().pass == part.values.pass)
    part.coordinates = std::move(node.mapped());
  release_decided();
}

arbiter::entry& arbiter::entry_for(const record_header& header, const record& r) {
  entry fresh{{},
              {},
              {header.linear_thread, 1},
              header.election,
              candidate_of(header),
              header.sender == role::fallback,
              clock::now()};
  if (header.gather == gather_scope::none || !r.thread)
    return held_.emplace_back(std::move(fresh));

  const u32 width = threads_in(header.gather);
  const u32 first = header.linear_thread / width * width;
  fresh.threads = {first, std::min(width, header.block_threads - first)};
  fresh.group = {mix(header.election, header.step), header.when, header.pass, r.thread->block,
                 first};
  entry*& open = open_groups_[*fresh.group];
  if (open == nullptr)
    open = &held_.emplace_back(std::move(fresh));
  return *open;
}

void arbiter::release_decided() {
  while (!held_.empty()) {
    const entry& front = held_.front();
    const bool decided =
        front.is_fallback ? is_withdrawn(front) : front.parts.size() == front.threads.size;
    // One large record is let through, or its leader's copy would be printed after it.
    if (!decided && (held_bytes_ <= max_held_bytes || held_.size() == 1))
      break;
    release_front();
  }
}

void arbiter::release_front() {
  entry front = std::move(held_.front());
  held_.pop_front();
  for (const fragment& part : front.parts)
    held_bytes_ -= weight_of(part.values);
  if (front.group)
    open_groups_.erase(*front.group);
  if (is_withdrawn(front))
    return;
  if (!front.group) {
    deliver_(std::move(front.parts.front().values));
    return;
  }
  for (record& joined : join(std::move(front.parts), front.threads))
    deliver_(std::move(joined));
}

void arbiter::release_all() {
  while (!held_.empty())
    release_front();
}

std::optional<arbiter::clock::time_point> arbiter::holding_since() const {
  return held_.empty() ? std::nullopt : std::optional(held_.front().since);
}

} // namespace debug_print::runtime

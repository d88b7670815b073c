// Dumps a tensor with a whole grid: a kernel's parameter, or device memory that host code names.
#ifndef DEBUG_PRINT_DETAIL_GRID_DUMP_H
#define DEBUG_PRINT_DETAIL_GRID_DUMP_H

#include "device_record.h"
#include "summary.h"

#ifdef __CUDA_ARCH__
namespace debug_print::detail {

// A full warp, or a single thread where blocks are smaller than a warp.
struct warp_team {
  u32 lane;
  u32 lanes;
  u32 index;
  u32 teams;
  bool takes_part;

  DEBUG_PRINT_DEVICE_FN explicit warp_team(const thread_place& place) {
    u32 blocks[3];
    read_nctaid(blocks);
    lanes = place.block_threads < 32 ? 1 : 32;
    lane = place.thread % lanes;
    const u32 per_block = place.block_threads / lanes;
    takes_part = place.thread / lanes < per_block;
    // Consecutive chunks go to different multiprocessors.
    const u32 block_count = blocks[0] * blocks[1] * blocks[2];
    index = ((place.thread / lanes) * block_count) + static_cast<u32>(place.block);
    teams = per_block * block_count;
  }

  DEBUG_PRINT_DEVICE_FN u64 from_lane(u64 value, u32 source) const {
    if (lanes != 1)
      asm volatile("{ .reg .b32 l, h; mov.b64 {l, h}, %0;"
                   " shfl.sync.idx.b32 l, l, %1, 31, -1; shfl.sync.idx.b32 h, h, %1, 31, -1;"
                   " mov.b64 %0, {l, h}; }"
                   : "+l"(value)
                   : "r"(source));
    return value;
  }
  DEBUG_PRINT_DEVICE_FN u64 share(u64 value) const { return from_lane(value, 0); }
  DEBUG_PRINT_DEVICE_FN void meet() const {
    if (lanes != 1)
      reconverge(~0U);
  }
};

// The statistics of the selected elements at first, first + step, ... A reader may have a faster
// overload of this and of find_offender, in which `step` threads share the elements in another way.
template <class Reader>
DEBUG_PRINT_DEVICE_FN summary summarize(const Reader& reader, u64 count, u64 first, u32 step) {
  const dtype_facts type = facts_of(reader.type());
  summary own;
  DEBUG_PRINT_ROLLED
  for (u64 i = first; i < count; i += step) {
    quad item[Reader::max_item_quads] = {};
    reader.read(i, false, item);
    own.add(type, item[0].low, i);
  }
  return own;
}

// The statistics of this team's share of the selected elements, in every lane.
template <class Reader>
DEBUG_PRINT_DEVICE_FN summary summarize_share(const warp_team& team, const Reader& reader,
                                              u64 count, u32 teams) {
  constexpr u32 words = sizeof(summary) / sizeof(u64);
  summary own =
      summarize(reader, count, (u64{team.index} * team.lanes) + team.lane, teams * team.lanes);
  DEBUG_PRINT_ROLLED
  for (u32 distance = team.lanes / 2; distance > 0; distance /= 2) {
    u64 other[words];
    __builtin_memcpy(other, &own, sizeof own);
    DEBUG_PRINT_UNROLLED
    for (u64& word : other)
      word = team.from_lane(word, team.lane ^ distance);
    own.merge(bit_copy<summary>(other));
  }
  return own;
}

// Searches with the whole grid. Returns the first offender in the team that finishes last, and
// `count` in the others, or if there is none.
template <class Reader>
DEBUG_PRINT_DEVICE_FN u64 hunt_together(const trigger& hunt, launch_slot& launch,
                                        const warp_team& team, u64 key, const Reader& reader,
                                        u64 count) {
  const u64 own = find_offender(hunt, reader, count, (u64{team.index} * team.lanes) + team.lane,
                                team.teams * team.lanes);
  // The first offender is kept as its distance from the end, so that zero means none.
  cell* nearest = find_or_add(launch, launch.cells, mix(key, 1));
  cell* finished = find_or_add(launch, launch.cells, mix(key, 2));
  if (nearest == nullptr || finished == nullptr)
    return count;
  if (own != count) {
    machine::raise_to(&nearest->value, count - own);
    machine::fence(); // the find is seen by whoever sees this team counted
  }
  team.meet();
  const u64 earlier = team.share(team.lane == 0 ? machine::add(&finished->value, 1) : 0);
  return earlier + 1 == team.teams ? count - machine::load(&nearest->value) : count;
}

// Writes this team's share of the chunks: those of the front, then those of the elements.
template <class Reader>
DEBUG_PRINT_DEVICE_FN void send_share(ring& r, const warp_team& team, message& m,
                                      const record_source<Reader>& source) {
  // Short chunks spread a small tensor over enough teams to fill the bus.
  const u32 item_quads = source.items_end - source.items_start;
  u32 length = block_quads;
  DEBUG_PRINT_ROLLED
  while (length < r.chunk_quads && item_quads / 512 >= length)
    length *= 2;
  const u32 front_chunks = divide_up(source.items_start, length);
  DEBUG_PRINT_ROLLED
  for (u32 i = team.index;; i += team.teams) {
    const bool in_front = i < front_chunks;
    const u32 first = in_front ? i * length : source.items_start + ((i - front_chunks) * length);
    const u32 end = in_front ? source.items_start : source.items_end;
    if (first >= end ||
        !send_chunk(r, team, m, first, smaller(length, end - first), source, source.run))
      return;
  }
}

// Every thread of the grid calls this with the same header, which its axes follow.
template <class Reader>
DEBUG_PRINT_DEVICE_FN void send_from_grid(channel& ch, launch_slot& launch,
                                          const thread_place& place, record_header& header,
                                          const text* texts, const Reader& reader) {
  warp_team team(place);
  if (!team.takes_part)
    return;
  header.launch = launch.plan.label;
  header.sender = role::grid;
  auto* const axes = reinterpret_cast<axis*>(&header + 1);
  element_counts counts = select_elements(header, axes, ch.options.elements, 0);
  const u64 key = mix(mix(header.site, header.launch.serial), u64(header.when));
  if (const trigger& hunt = ch.options.hunt; hunt.active) {
    if (!hunt.applies_to(facts_of(reader.type()), (header.flags & may_be_unwritten) != 0))
      return;
    const u64 position = hunt_together(hunt, launch, team, key, reader, counts.selected);
    if (position == counts.selected)
      return;
    counts = focus_on(header, axes, position, ch.options.elements.edge);
    team.index = 0;
    team.teams = 1;
  }
  if (counts.kept < counts.selected && facts_of(reader.type()).is_real())
    header.summaries = static_cast<u32>(smaller<u64>(team.teams, (counts.selected / 4096) + 1));

  constexpr u32 summary_quads = sizeof(summary) / sizeof(quad);
  record_source<Reader> source(header, texts, reader, counts);
  message m{key, header.launch.serial, source.items_end + (header.summaries * summary_quads), false,
            static_cast<u16>(source.items_start)};
  machine::keep_in_memory(&source);
  machine::keep_in_memory(&m);
  machine::keep_in_memory(&team);
  send_share(ch.records, team, m, source);
  if (team.index < header.summaries) {
    const summary share = summarize_share(team, reader, source.counts.selected, header.summaries);
    const u32 first = source.items_end + (team.index * summary_quads);
    send_chunk(ch.records, team, m, first, summary_quads, [&](u32 index) {
      return bit_copy<quad>(reinterpret_cast<const u8(*)[sizeof(quad)]>(&share)[index - first]);
    });
  }
}

} // namespace debug_print::detail
#endif

#endif

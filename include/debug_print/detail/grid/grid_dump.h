// Dumps a tensor with a whole grid: a kernel's parameter, or device memory that host code names.
#ifndef DEBUG_PRINT_DETAIL_GRID_GRID_DUMP_H
#define DEBUG_PRINT_DETAIL_GRID_GRID_DUMP_H

#include "../abi/summary.h"
#include "../derive/wide_item.h"
#include "../device/readers.h"

#ifdef __CUDA_ARCH__
namespace debug_print::detail {

// A full warp or, where blocks are smaller, a block's first lanes: a power of two of them.
struct warp_team {
  DEBUG_PRINT_DEVICE_FN static u32 lanes() {
    return 1U << machine::last_of(smaller(this_thread(0).block_threads, 32U));
  }
  DEBUG_PRINT_DEVICE_FN static u32 lane() { return machine::lane(); }
  DEBUG_PRINT_DEVICE_FN static u32 mask() { return ~0U >> (32 - lanes()); }
  DEBUG_PRINT_DEVICE_FN static u64 from_lane(u64 value, u32 source) {
    return machine::wide_from_lane(mask(), value, source);
  }
  DEBUG_PRINT_DEVICE_FN static void meet() { machine::reconverge(mask()); }
};

// Counts a parameter's dump in its launch. False if the filters rule it out.
DEBUG_PRINT_COLD_FN bool admit_grid(const outgoing_record& d) {
  launch_slot& launch = *d.sender.launch;
  const record_header& header = d.header;
  const visit arrival{
      {header.site, {}, header.line}, header.when, header.step, gather_scope::none, false};
  const bool muted = is_muted(channel_of(d), launch, arrival.where);
  if (is_first_thread())
    if (site_entry* entry = enter_site(launch, arrival); entry != nullptr && !muted)
      machine::add(&entry->admitted[0][header.when == moment::exit], 1);
  return !muted;
}

// False for the threads that are left over, and take no part.
DEBUG_PRINT_COLD_FN bool join_team(outgoing_record& d, u32 blocks) {
  const thread_place place = this_thread(0);
  const u32 shift = machine::last_of(warp_team::lanes());
  // Consecutive chunks go to different multiprocessors.
  d.team = ((place.thread >> shift) * blocks) + static_cast<u32>(place.block);
  d.teams = (place.block_threads >> shift) * blocks;
  d.scanned = (u64{d.team} << shift) + warp_team::lane();
  if (d.sender.launch != nullptr)
    d.header.launch = d.sender.launch->plan.label;
  d.header.sender = role::grid;
  return d.team < d.teams;
}

DEBUG_PRINT_COLD_FN void open_team_chunk(message& m) {
  machine::keep_in_memory(&m);
  const u64 position =
      warp_team::lane() == 0 ? reserve(*m.to, chunk_bytes(m.chunk.size()), true) : no_room;
  m.position = warp_team::from_lane(position, 0);
}

// Writes m.chunk. False if there was no room in time.
template <class Source> DEBUG_PRINT_DEVICE_FN bool send_chunk(message& m) {
  open_team_chunk(m);
  write_chunk<warp_team, Source>(m);
  return m.position != no_room;
}

DEBUG_PRINT_COLD_FN void add_item(summary& own, const outgoing_record& d) {
  if (!is_masked(d.header, d.item))
    own.add(facts_of(d.header.type), d.item.low, d.scanned);
}

// The statistics of the selected elements from d.scanned on, by `step`. A reader may have a faster
// overload of this and of find_offender, in which `step` threads share the elements in another way.
template <class Reader>
DEBUG_PRINT_DEVICE_FN void summarize(Reader /*overload*/, outgoing_record& d, u32 step,
                                     summary& own) {
  DEBUG_PRINT_ROLLED
  for (; d.scanned < d.counts.selected; d.scanned += step) {
    machine::keep_in_memory(&own);
    read_scanned<Reader>(d);
    add_item(own, d);
  }
}

// Gives every lane the statistics of the whole team.
DEBUG_PRINT_COLD_FN void merge_lanes(summary& own) {
  const u32 lanes = warp_team::mask();
  summary all = own;
  DEBUG_PRINT_ROLLED
  for (u32 distance = warp_team::lanes() / 2; distance > 0; distance /= 2) {
    summary other;
    DEBUG_PRINT_UNROLLED
    for (u32 at = 0; at < sizeof own; at += sizeof(u64)) {
      const u64 word =
          machine::wide_from_lane(lanes, bit_copy<u64>(reinterpret_cast<const u8*>(&all)[at]),
                                  warp_team::lane() ^ distance);
      __builtin_memcpy(reinterpret_cast<u8*>(&other) + at, &word, sizeof word);
    }
    all.merge(other);
  }
  own = all;
}

DEBUG_PRINT_DEVICE_FN u64 grid_key(u64 site, const launch_label& launch, moment when) {
  return mix(mix(site, launch.serial), u64(when));
}

DEBUG_PRINT_DEVICE_FN u64 grid_key(const record_header& header) {
  return grid_key(header.site, header.launch, header.when);
}

// Null if the slot's table is full.
DEBUG_PRINT_DEVICE_FN u64* search_word(const outgoing_record& d, u64 offender_search::* word,
                                       u64 number) {
  launch_slot* const launch = d.sender.launch;
  if (launch == nullptr)
    return &(d.search->*word);
  keyed_word* keyed = word_for(*launch, mix(grid_key(d.header), number));
  return keyed != nullptr ? &keyed->value : nullptr;
}

// Takes each lane's first offender, at d.scanned, and leaves the first of all there. True only in
// the team that finishes last, and if there is one.
DEBUG_PRINT_COLD_FN bool agree_on_offender(outgoing_record& d) {
  u64* const nearest = search_word(d, &offender_search::nearest, 1);
  u64* const finished = search_word(d, &offender_search::finished_teams, 2);
  if (nearest == nullptr || finished == nullptr)
    return false;
  if (d.scanned < d.counts.selected) {
    machine::raise_to(nearest, d.counts.selected - d.scanned);
    machine::fence(); // the find is seen by whoever sees this team counted
  }
  warp_team::meet();
  if (warp_team::from_lane(warp_team::lane() == 0 ? machine::add(finished, 1) : 0, 0) + 1 !=
      d.teams)
    return false;
  d.scanned = d.counts.selected - machine::load(nearest);
  return d.scanned < d.counts.selected;
}

// Finds the chunk with this number: those of the front come first, then those of the elements.
DEBUG_PRINT_COLD_FN bool choose_chunk(outgoing_record& d, u32 number) {
  machine::keep_in_memory(&d);
  // Short chunks spread a tensor over enough teams to fill the bus. But the bus idles between a team's
  // chunks, so up to a point each gets just one.
  const u32 quads = d.items_end - d.items_start;
  u32 length = block_quads;
  DEBUG_PRINT_ROLLED
  while (length < d.to->chunk_quads &&
         (quads / 512 >= length || (length < 16 * block_quads && quads >= length * d.teams)))
    length *= 2;
  const u32 front_chunks = divide_up(d.items_start, length);
  const bool in_front = number < front_chunks;
  const u32 first = in_front ? number * length : d.items_start + ((number - front_chunks) * length);
  d.chunk = {first, smaller(first + length, in_front ? d.items_start : d.items_end)};
  return first < d.chunk.end;
}

// Every thread of the grid's first `blocks` calls this with the same record, whose ring is set, and
// either its slot, or its label and its search.
template <class Reader> DEBUG_PRINT_COLD_FN void send_from_grid(outgoing_record& d, u32 blocks) {
  if (!join_team(d, blocks))
    return;
  slice_axes(d);
  elide_axes(d, 0);
  if (const trigger_rule& trigger = channel_of(d).options.trigger; trigger.active) {
    note_trigger(d, d.team == 0 ? d.counts.selected : 0, false);
    if (!trigger.applies_to(d.header))
      return;
    find_offender(Reader{}, d, d.teams * warp_team::lanes());
    if (!agree_on_offender(d))
      return;
    focus_on_offender(d);
    d.team = 0;
    d.teams = 1;
  }
  // In a large grid, the last teams send the kept elements and take no share of the statistics.
  const bool has_summaries = d.counts.kept < d.counts.selected && facts_of(d.header.type).is_real();
  if (has_summaries)
    d.header.summaries = static_cast<u16>(smaller<u64>(
        smaller<u32>(d.teams - (d.teams / 256), 0xffff), (d.counts.selected / 4096) + 1));

  constexpr u32 summary_quads = sizeof(summary) / sizeof(quad);
  lay_out(d, Reader::verbatim(d));
  d.id = grid_key(d.header);
  d.total_quads += d.header.summaries * summary_quads;
  // The host may put a large record straight into the trace, unless it must take its items apart.
  if (d.header.item_bytes == facts_of(d.header.type).bytes())
    d.front_quads = static_cast<u16>(d.items_start);
  DEBUG_PRINT_ROLLED
  for (u32 i = has_summaries ? d.teams - 1 - d.team : d.team;
       choose_chunk(d, i) && send_chunk<record_source<Reader>>(d);)
    i += d.teams;
  if (d.team >= d.header.summaries)
    return;

  summary share;
  summarize(Reader{}, d, d.header.summaries * warp_team::lanes(), share);
  merge_lanes(share);
  d.set_run(d.items_end + (d.team * summary_quads), summary_quads, reinterpret_cast<u64>(&share));
  d.chunk = d.run;
  send_chunk<run_alone>(d);
}

} // namespace debug_print::detail
#endif

#endif

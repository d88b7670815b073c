// The runtime's own kernels. Clang compiles this to PTX without the CUDA toolkit.
#include "cuda/device/device_code.h"

#include <debug_print/detail/device/warp_send.h>
#include <debug_print/detail/grid/parameter_bounds.h>

#define DEBUG_PRINT_KERNEL extern "C" __attribute__((global)) void

#ifdef __CUDA_ARCH__
#include "cuda/device/dense_scan.h"
#include "cuda/device/flight_markers.h"
#include "cuda/device/recipe_reader.h"

namespace debug_print::detail {
namespace {

template <class Report>
DEBUG_PRINT_DEVICE_FN void send_report(channel& ch, u32 launch, const Report& report) {
  message m;
  m.start(ch.records, launch, sizeof(Report) / sizeof(quad), false);
  m.set_run(0, m.total_quads, reinterpret_cast<u64>(&report));
  if (!send(m))
    machine::store(&ch.records.host->lost_report, 1);
}

// The launch's records all have their positions by now. The horizon goes ahead of the report, so that
// both cross the bus at once. `slot` is max_launches for a launch that has none.
DEBUG_PRINT_DEVICE_FN void send_ending(channel& ch, const launch_report& report, u32 slot) {
  ring& records = ch.records;
  constexpr u32 bytes = chunk_bytes(sizeof report / sizeof(quad));
  const u64 dropped = machine::load(&records.dropped);
  const u64 position = reserve(records, bytes, true);
  if (dropped != 0) {
    machine::raise_to(&records.host->dropped, dropped);
    machine::fence(); // the host reads the count when it has the report
  }
  const u64 horizon = position != no_room ? position + bytes : machine::load(&records.head);
  if (slot != max_launches)
    machine::store(&records.host->slot_horizons[slot], horizon);
  else
    machine::raise_to(&records.host->horizon, horizon);
  if (position == no_room) {
    machine::store(&records.host->lost_report, 1);
    return;
  }
  write_sealed(records, position, report.launch.serial, report);
}

// Every thread of a dump with no markers calls this last.
DEBUG_PRINT_DEVICE_FN void end_unannounced(channel& ch, stream_words& words, launch_label label) {
  __nvvm_bar_sync(0);
  if (tid_x() != 0 ||
      (nctaid_x() != 1 && machine::add(&words.finished_blocks, 1) + 1 != nctaid_x()))
    return;
  words = {};
  const u64 head = machine::load(&ch.records.head);
  if (machine::load(&ch.records.stalled) != 0)
    send_ending(ch, {record_kind::launch_end, 0, {}, {}, label}, max_launches);
  else
    machine::raise_to(&ch.records.host->horizon, head);
}

DEBUG_PRINT_DEVICE_FN void send_tally(channel& ch, const launch_plan& plan, const site_entry& site,
                                      u64 limit, bool even_if_all_sent) {
  site_tally tally{record_kind::tally, static_cast<u32>(site.line), site.id, 0, 0};
  // With one election for the site, a fallback thread's records count only if no leader came.
  const bool withdrawn = site.admitted[1][0] + site.admitted[1][1] != 0 &&
                         site.admitted[0][0] + site.admitted[0][1] != 0 &&
                         !plan.blocks.picks_several() && !plan.threads.picks_several();
  DEBUG_PRINT_UNROLLED
  for (int fallback = 0; fallback < 2; ++fallback)
    for (const u64 counted : site.admitted[fallback]) {
      const u64 admitted = fallback == 1 && withdrawn ? 0 : counted;
      tally.admitted += admitted;
      tally.withheld += admitted - smaller(admitted, limit);
    }
  if (tally.withheld != 0 || even_if_all_sent)
    send_report(ch, plan.label.serial, tally);
}

DEBUG_PRINT_DEVICE_FN u32 claim_slot(channel& ch, u64 expected) {
  for (u32 i = 0; i < max_launches; ++i) {
    const auto index = static_cast<u32>((expected + i) % max_launches);
    if (machine::claim(&ch.announcements[index].marker, grid_id()) == 0)
      return index;
  }
  machine::raise_to(&ch.last_refused, grid_id());
  report_unseen_launch(ch);
  return max_launches;
}

// The slot that was opened for this token. Instances of one graph share one, so it is that of the
// marker with the highest id below this kernel's. Each warp searches for itself.
DEBUG_PRINT_DEVICE_FN u32 find_own_slot(const channel& ch, u64 token) {
  u64 best = 0; // a marker's id, and its index below that
  DEBUG_PRINT_UNROLLED
  for (u32 i = 0; i < max_launches; i += 32)
    if (const u64 marker = machine::load(&ch.announcements[i + machine::lane()].marker);
        machine::load(&ch.tokens[i + machine::lane()]) == token && marker < grid_id())
      best = larger(best, (marker * max_launches) + i + machine::lane());
  // Nearly always, one lane has found one.
  u64 highest = 0;
  DEBUG_PRINT_ROLLED
  for (u32 finders = machine::lanes_where(~0U, best != 0); finders != 0; finders &= finders - 1)
    highest = larger(highest, machine::wide_from_lane(~0U, best, __builtin_ctz(finders)));
  return highest < max_launches ? max_launches : highest % max_launches;
}

template <class Description>
DEBUG_PRINT_DEVICE_FN void start_from(outgoing_record_of_rank<max_rank>& record,
                                      const Description& tensor, channel& ch, launch_slot* launch) {
  record.front.header = tensor.header;
  for (int i = 0; i < tensor.header.rank; ++i)
    record.axes[i] = tensor.axes[i];
  record.front.to = &ch.records;
  record.front.sender.launch = launch;
}

DEBUG_PRINT_DEVICE_FN u32 blocks_for_job(const scan_job& job, const settings& options) {
  u64 elements = 1;
  bool is_dense = job.item_bits >= 8;
  for (int i = job.header.rank - 1; i >= 0; elements *= static_cast<u64>(job.axes[i--].extent))
    is_dense = is_dense && static_cast<u64>(job.axes[i].stride) == elements;
  const bool only_copies = is_dense && elements <= options.elements.threshold &&
                           !options.elements.sliced && !options.trigger.active;
  return smaller(blocks_for(elements, only_copies, nctaid_x()), nctaid_x());
}

// A team that has only elements to copy needs no record, and starts at once. False for any other.
DEBUG_PRINT_DEVICE_FN bool copy_at_once(outgoing_record& d, channel& ch, const strided_dump& dump,
                                        launch_label label) {
  const selection& options = ch.options.elements;
  const u64 elements = quotient(u64{dump.quads_in_order} * sizeof(quad), dump.header.item_bytes);
  const bool is_whole = !ch.options.trigger.active & !options.sliced & options.reads_elements &
                        (elements <= options.threshold);
  u32 text_bytes = 0;
  for (const u16 size : dump.header.text_bytes)
    text_bytes += size;
  d.items_start = ((sizeof(record_header) + (dump.header.rank * sizeof(axis))) / sizeof(quad)) +
                  divide_up<u32>(text_bytes, sizeof(quad));
  const u32 team = (tid_x() / 32 * nctaid_x()) + ctaid_x();
  if (elements == 0 || !is_whole || team * block_quads < d.items_start)
    return false;
  d.teams = dump_threads / 32 * nctaid_x();
  d.items_end = d.items_start + dump.quads_in_order;
  d.start(ch.records, label.serial, d.items_end, true);
  d.set_run(d.items_start, dump.quads_in_order, dump.header.address);
  d.id = grid_key(dump.header.site, label, dump.header.when);
  d.front_quads = static_cast<u16>(d.items_start);
  DEBUG_PRINT_ROLLED
  for (u32 i = team; choose_chunk(d, i) && send_chunk<run_alone>(d);)
    i += d.teams;
  return true;
}

DEBUG_PRINT_DEVICE_FN void send_dump(channel& ch, launch_slot* launch, stream_words* words,
                                     const strided_dump& dump) {
  outgoing_record_of_rank<max_rank> record;
  if (copy_at_once(record.front, ch, dump,
                   launch != nullptr ? launch->plan.label : dump.header.launch))
    return;
  start_from(record, dump, ch, launch);
  record.front.search = words != nullptr ? &words->search : nullptr;
  text* const texts = record.front.texts;
  const char* next = dump.texts;
  for (int i = 0; i < text_slots; next += texts[i++].size)
    texts[i] = {next, dump.header.text_bytes[i]};
  record.front.view = dump.recipe != 0 ? bit_copy<const void*>(dump.recipe) : &dump.layout;
  if (dump.recipe != 0)
    send_from_grid<recipe_reader>(record.front, nctaid_x());
  else
    send_from_grid<scanning_reader>(record.front, nctaid_x());
}

DEBUG_PRINT_DEVICE_FN void open_slot(channel* ch, const launch_plan& plan, u64* counter) {
  if (plan.starts_early)
    asm volatile(DEBUG_PRINT_SINCE_HOPPER "griddepcontrol.launch_dependents;");
  const u64 expected = grid_id() + 1 + leading_launches(plan);
  // These are under way while the slot is claimed.
  launch_label label = plan.label;
  if (tid_x() == 0) {
    label.serial = static_cast<u32>(machine::add(&ch->serials, 1)) & ~unannounced_serial;
    if (counter != nullptr && label.replay == not_replayed)
      label.replay = static_cast<u32>(machine::add(counter, 1));
  }
  const bool filters_launches = ch->options.launches.active;
  const bool filters_records = ch->options.hits.active | ch->options.trigger.active |
                               ch->options.elements.sliced | ch->options.elements.wants_banks |
                               !ch->options.elements.reads_elements;
  const u32 index = machine::from_lane(~0U, tid_x() == 0 ? claim_slot(*ch, expected) : 0, 0);
  if (index == max_launches)
    return;
  launch_slot& slot = ch->slots[index];
  const u32 used_bytes =
      __builtin_offsetof(launch_plan, allocations) + (plan.allocation_count * sizeof(range));
  for (u32 i = tid_x(); i * sizeof(quad) < used_bytes; i += begin_kernel_threads)
    reinterpret_cast<quad*>(&slot.plan)[i] = reinterpret_cast<const quad*>(&plan)[i];
  machine::reconverge(~0U);
  if (tid_x() == 0) {
    slot.plan.label = label;
    slot.muted = filters_launches && (counter != nullptr || label.kernel != 0) &&
                 !ch->options.launches.passes(counter != nullptr ? label.replay : label.number);
    slot.is_unfiltered = !filters_records && !plan.blocks.active && !plan.threads.active;
    if (plan.crumbs.places != 0)
      open_flight(ch->deck, slot, index, plan, label);
    ch->tokens[index] = plan.token;
    ch->announcements[index].expected = expected;
  }
  // A dependent launch may start before this kernel's stores would be flushed.
  asm volatile("membar.gl;" : : : "memory");
}

} // namespace

// One warp, before a launch. A captured launch has a counter of its replays, unless the host
// has numbered this one.
DEBUG_PRINT_KERNEL debug_print_begin(channel* ch,
                                     const __attribute__((grid_constant)) launch_plan plan,
                                     u64* counter) {
  open_slot(ch, plan, counter);
}

// The same for a launch that is not captured and lists no allocation. Short parameters are quicker.
DEBUG_PRINT_KERNEL debug_print_begin_short(channel* ch,
                                           const __attribute__((grid_constant)) plan_start plan) {
  open_slot(ch, reinterpret_cast<const launch_plan&>(plan), nullptr);
}

// One block, after a launch: reports on it, and leaves its slot clean.
DEBUG_PRINT_KERNEL debug_print_end(channel* ch, u64 token) {
  u32 index = find_own_slot(*ch, token);
  asm volatile(DEBUG_PRINT_SINCE_HOPPER "griddepcontrol.wait;" : : : "memory");
  // If the kernel's launch failed, that search may have come ahead of the first marker's stores.
  if (index == max_launches)
    index = find_own_slot(*ch, token);
  if (index == max_launches)
    return;
  launch_slot& slot = ch->slots[index];
  // A thread has one entry of each table, and its loads are all under way at once.
  static_assert(max_sites == end_kernel_threads && max_gathering_warps == end_kernel_threads);
  const site_entry site = slot.sites[tid_x()];
  const u64 gathering_key = slot.gathering_keys[tid_x()];
  const u64 used_words = slot.used_words;
  const launch_plan& plan = slot.plan;
  const launch_report report{record_kind::launch_end,
                             static_cast<u32>(slot.trouble),
                             {plan.grid[0], plan.grid[1], plan.grid[2]},
                             {plan.block[0], plan.block[1], plan.block[2]},
                             plan.label};
  const u64 limit = ch->options.limit;
  const bool is_followed = plan.crumbs.places != 0;
  const bool tallies_all = ch->options.tally_all;
  if (site.key != 0) {
    send_tally(*ch, plan, site, limit, tallies_all);
    slot.sites[tid_x()] = {};
  }
  if (gathering_key != 0) {
    slot.gathering_keys[tid_x()] = 0;
    for (u64& passes : slot.lane_passes[tid_x()])
      passes = 0;
  }
  for (u32 i = tid_x(); i < max_keyed_words; i += end_kernel_threads)
    if ((used_words >> (i / keyed_words_per_run) & 1) != 0)
      slot.keyed_words[i] = {};
  const bool reached =
      __nvvm_bar0_or(site.key != 0 || report.trouble != 0 || report.launch.kernel == 0) != 0;
  // One warp reports while another frees the slot.
  if (tid_x() == 0 && reached) {
    send_ending(*ch, report, index);
  } else if (tid_x() == end_kernel_threads - 1) {
    if (is_followed)
      close_flight(ch->deck, slot, index);
    slot.trouble = slot.used_words = 0;
    slot.job_count = 0;
    ch->tokens[index] = 0;
    ch->announcements[index].expected = 0;
    // The next user of the slot must find it clean. The barrier has ordered the block's stores ahead.
    asm volatile("membar.gl;" : : : "memory");
    machine::store(&ch->announcements[index].marker, 0);
  }
}

DEBUG_PRINT_KERNEL debug_print_idle() {}

// Between the two markers if it has no `words`. With them, the dump's header has its label.
DEBUG_PRINT_KERNEL __attribute__((launch_bounds(dump_threads, dump_blocks_per_sm)))
debug_print_dump(channel* ch, u64 token, stream_words* words,
                 const __attribute__((grid_constant)) strided_dump dump) {
  launch_slot* launch = nullptr;
  if (words == nullptr) {
    const u32 index = find_own_slot(*ch, token);
    if (index == max_launches || ch->slots[index].muted)
      return;
    launch = &ch->slots[index];
  }
  send_dump(*ch, launch, words, dump);
  if (words != nullptr)
    end_unannounced(*ch, *words, dump.header.launch);
}

// Before or after a kernel, for the parameters that have been described.
DEBUG_PRINT_KERNEL __attribute__((launch_bounds(dump_threads, dump_blocks_per_sm)))
debug_print_scan(channel* ch, u64 token, moment when) {
  const u32 index = find_own_slot(*ch, token);
  if (index == max_launches)
    return;
  launch_slot& launch = ch->slots[index];
  DEBUG_PRINT_ROLLED
  for (u32 i = 0; i < launch.job_count; ++i) {
    const scan_job& job = launch.jobs[i];
    const u32 blocks = blocks_for_job(job, ch->options);
    if (ctaid_x() >= blocks || !(when == moment::init ? job.at_init : job.at_exit))
      continue;
    outgoing_record_of_rank<max_rank> record;
    outgoing_record& d = record.front;
    start_from(record, job, *ch, &launch);
    d.header.when = when;
    d.header.flags &= when == moment::exit ? ~may_be_unwritten : ~0;
    for (int slot = 0; slot < text_slots; ++slot)
      d.texts[slot] = job.texts[slot];
    linear_layout layout;
    layout.count = 0;
    layout.item_bits = job.item_bits;
    layout.first_bit = job.first_bit;
    d.view = &layout;
    check_bounds(d, job.item_bits);
    if (admit_grid(d))
      send_from_grid<scanning_reader>(d, blocks);
  }
}

} // namespace debug_print::detail
#endif

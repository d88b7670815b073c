// The runtime's own kernels. Clang compiles this to PTX without the CUDA toolkit.
#include "cuda/device/device_code.h"

#include <debug_print/detail/device/grid_dump.h>
#include <debug_print/detail/device/warp_send.h>

#define DEBUG_PRINT_KERNEL extern "C" __attribute__((global)) void

#ifdef __CUDA_ARCH__
#include "cuda/device/dense_scan.h"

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

DEBUG_PRINT_DEVICE_FN void send_tally(channel& ch, const launch_plan& plan,
                                      const site_entry& site) {
  site_tally tally{record_kind::tally, static_cast<u32>(site.line), site.id, 0, 0};
  // With one election for the site, a fallback thread's records count only if no leader came.
  const bool withdrawn = !plan.blocks.picks_several() && !plan.threads.picks_several() &&
                         site.admitted[0][0] + site.admitted[0][1] != 0;
  for (int fallback = 0; fallback < (withdrawn ? 1 : 2); ++fallback)
    for (const u64 admitted : site.admitted[fallback]) {
      tally.admitted += admitted;
      tally.withheld += admitted - smaller(admitted, ch.options.limit);
    }
  if (tally.withheld != 0 || ch.options.tally_all)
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
  for (u32 distance = 16; distance > 0; distance /= 2)
    best = larger(best, machine::wide_from_lane(~0U, best, machine::lane() ^ distance));
  return best < max_launches ? max_launches : best % max_launches;
}

template <class Description>
DEBUG_PRINT_DEVICE_FN void start_from(outgoing_record_of_rank<max_rank>& record,
                                      const Description& tensor, channel& ch, launch_slot& launch) {
  record.front.header = tensor.header;
  for (int i = 0; i < tensor.header.rank; ++i)
    record.axes[i] = tensor.axes[i];
  record.front.to = &ch.records;
  record.front.sender.launch = &launch;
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

} // namespace

// One warp, before a launch. A captured launch has a counter of its replays.
DEBUG_PRINT_KERNEL debug_print_begin(channel* ch,
                                     const __attribute__((grid_constant)) launch_plan plan,
                                     u64* counter) {
  const u64 expected = grid_id() + 1 + leading_launches(plan);
  const u32 index = machine::from_lane(~0U, tid_x() == 0 ? claim_slot(*ch, expected) : 0, 0);
  if (index == max_launches)
    return;
  launch_slot& slot = ch->slots[index];
  for (u32 i = tid_x(); i < sizeof plan / sizeof(quad); i += begin_kernel_threads)
    reinterpret_cast<quad*>(&slot.plan)[i] = reinterpret_cast<const quad*>(&plan)[i];
  machine::reconverge(~0U);
  if (tid_x() == 0) {
    launch_label label = plan.label;
    label.serial = static_cast<u32>(machine::add(&ch->serials, 1));
    if (counter != nullptr)
      label.replay = static_cast<u32>(machine::add(counter, 1));
    slot.plan.label = label;
    slot.muted = (counter != nullptr || label.kernel != 0) &&
                 !ch->options.launches.passes(counter != nullptr ? label.replay : label.number);
    ch->tokens[index] = plan.token;
    ch->announcements[index].expected = expected;
  }
  // A dependent launch may start before this kernel's stores would be flushed.
  asm volatile("membar.gl;" : : : "memory");
}

// One block, after a launch: reports on it, and leaves its slot clean.
DEBUG_PRINT_KERNEL debug_print_end(channel* ch, u64 token) {
  const u32 index = find_own_slot(*ch, token);
  if (index == max_launches)
    return;
  launch_slot& slot = ch->slots[index];
  bool reached = false;
  for (u32 i = tid_x(); i < max_sites; i += end_kernel_threads) {
    if (slot.sites[i].key == 0)
      continue;
    reached = true;
    send_tally(*ch, slot.plan, slot.sites[i]);
    slot.sites[i] = {};
  }
  for (u32 i = tid_x(); i < max_gathering_warps; i += end_kernel_threads) {
    if (slot.gathering_keys[i] == 0)
      continue;
    slot.gathering_keys[i] = 0;
    for (u64& passes : slot.lane_passes[i])
      passes = 0;
  }
  for (u32 i = tid_x(); i < max_keyed_words; i += end_kernel_threads)
    slot.keyed_words[i] = {};
  const launch_plan& plan = slot.plan;
  ring& records = ch->records;
  launch_report report{};
  u64 dropped = 0;
  if (tid_x() == 0) {
    report = {record_kind::launch_end,
              static_cast<u32>(slot.trouble),
              {plan.grid[0], plan.grid[1], plan.grid[2]},
              {plan.block[0], plan.block[1], plan.block[2]},
              plan.label};
    dropped = machine::load(&records.dropped);
  }
  reached = __nvvm_bar0_or(reached || report.trouble != 0 || plan.label.kernel == 0) != 0;
  // One warp reports while another frees the slot.
  if (tid_x() == 0 && reached) {
    if (dropped != 0)
      machine::raise_to(&records.host->dropped, dropped);
    send_report(*ch, report.launch.serial, report);
    machine::raise_to(&records.host->horizon, machine::load(&records.head));
  } else if (tid_x() == end_kernel_threads - 1) {
    slot.trouble = 0;
    slot.job_count = 0;
    ch->tokens[index] = 0;
    ch->announcements[index].expected = 0;
    // The next user of the slot must find it clean. The barrier has ordered the block's stores ahead.
    asm volatile("membar.gl;" : : : "memory");
    machine::store(&ch->announcements[index].marker, 0);
  }
}

DEBUG_PRINT_KERNEL debug_print_idle() {}

// Between the two markers.
DEBUG_PRINT_KERNEL __attribute__((launch_bounds(dump_threads, dump_blocks_per_sm)))
debug_print_dump(channel* ch, u64 token, const __attribute__((grid_constant)) strided_dump dump) {
  const u32 index = find_own_slot(*ch, token);
  if (index == max_launches || ch->slots[index].muted)
    return;
  outgoing_record_of_rank<max_rank> record;
  start_from(record, dump, *ch, ch->slots[index]);
  text* const texts = record.front.texts;
  const char* next = dump.texts;
  for (int i = 0; i < text_slots; next += texts[i++].size)
    texts[i] = {next, dump.header.text_bytes[i]};
  record.front.view = &dump.layout;
  send_from_grid<scanning_reader>(record.front, nctaid_x());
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
    start_from(record, job, *ch, launch);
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

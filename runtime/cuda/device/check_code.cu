// The kernel by which a watch on a model checks one tensor against its own trigger. There are
// hundreds in a pass and nearly all find nothing, so it sets up no record until it has an offender.
#include "cuda/device/check_code.h"
#include "cuda/device/device_code.h"

#ifdef __CUDA_ARCH__
#include "cuda/device/dense_scan.h"

#include <debug_print/detail/device/warp_send.h>

namespace debug_print::detail {
namespace {

struct inoffensive {
  float bound;
  bool on_nan;

  DEBUG_PRINT_DEVICE_FN explicit inoffensive(const trigger_rule& trigger) : on_nan(trigger.on_nan) {
    asm("cvt.rz.f32.f64 %0, %1;" : "=f"(bound) : "d"(bit_copy<double>(trigger.bound)));
  }

  template <class Lanes> DEBUG_PRINT_DEVICE_FN bool take(const Lanes& lanes) const {
    bool all = true;
    DEBUG_PRINT_UNROLLED
    for (const float value : lanes.values)
      all &= on_nan ? __builtin_fabsf(value) <= bound : !(__builtin_fabsf(value) > bound);
    return all;
  }
};

DEBUG_PRINT_DEVICE_FN bool in_any_thread(bool holds) { return __nvvm_bar0_or(holds) != 0; }

DEBUG_PRINT_DEVICE_FN bool offends(const check_job& job, i64 offset) {
  const u32 bytes = job.header.item_bytes;
  return job.trigger.is_offended_by(
      facts_of(job.header.type),
      load_item(job.header.address + static_cast<u64>(offset * bytes), bytes));
}

DEBUG_PRINT_DEVICE_FN i64 offset_of(const check_job& job, u64 position) {
  i64 offset = 0;
  DEBUG_PRINT_ROLLED
  for (int i = job.header.rank - 1; i >= 0; --i)
    offset += take_index(position, job.axes[i], false, i == 0) * job.axes[i].stride;
  return offset;
}

// How many of a gapless tensor's first elements can be read as quads of floats.
DEBUG_PRINT_DEVICE_FN u64 in_quads(const check_job& job) {
  const dtype type = job.header.type;
  const bool has_lanes = type == dtype::f32 || type == dtype::f16 || type == dtype::bf16;
  return job.is_gapless && has_lanes && job.header.address % sizeof(quad) == 0
             ? job.selected & ~u64{7}
             : 0;
}

// Among the quads from `first` to `end`, by `step`.
DEBUG_PRINT_DEVICE_FN bool quads_offend(const check_job& job, u64 first, u64 end, u32 step) {
  inoffensive test(job.trigger);
  const auto count = static_cast<u32>(first < end ? quotient(end - first + step - 1, step) : 0);
  return offer(job.header.type, bit_copy<const quad*>(job.header.address) + first, count, step,
               test)
             .end != 0;
}

DEBUG_PRINT_DEVICE_FN bool share_offends(const check_job& job) {
  const u32 thread = (ctaid_x() * check_threads) + tid_x();
  const u32 threads = nctaid_x() * check_threads;
  const u64 quick = in_quads(job);
  if (quick != 0 &&
      quads_offend(job, thread, quick * job.header.item_bytes / sizeof(quad), threads))
    return true;
  DEBUG_PRINT_ROLLED
  for (u64 i = quick + thread; i < job.selected; i += threads)
    if (offends(job, job.is_gapless ? static_cast<i64>(i) : offset_of(job, i)))
      return true;
  return false;
}

// One block goes through the tensor in order, so the others need not agree on a result. Returns
// where the first stretch of check_threads elements with an offender starts.
DEBUG_PRINT_DEVICE_FN u64 first_offending_stretch(const check_job& job) {
  constexpr u64 leap = u64{check_threads} * check_quads_per_thread;
  const u64 quads = job.is_in_order ? in_quads(job) * job.header.item_bytes / sizeof(quad) : 0;
  u64 clean = 0;
  DEBUG_PRINT_ROLLED
  while (clean + leap <= quads &&
         !in_any_thread(quads_offend(job, clean + tid_x(), clean + leap, check_threads)))
    clean += leap;
  u64 start = clean * (sizeof(quad) / job.header.item_bytes);
  DEBUG_PRINT_ROLLED
  while (start < job.selected && !in_any_thread(start + tid_x() < job.selected &&
                                                offends(job, offset_of(job, start + tid_x()))))
    start += check_threads;
  return start;
}

// By one warp, as a launch of its own.
DEBUG_PRINT_DEVICE_FN void send_offender(channel& ch, const check_job& job, u64 position,
                                         u32 replay) {
  outgoing_record_of_rank<max_rank> record;
  outgoing_record& d = record.front;
  d.header = job.header;
  for (int i = 0; i < job.header.rank; ++i)
    record.axes[i] = job.axes[i];
  d.to = &ch.records;
  const char* next = job.texts;
  for (int i = 0; i < text_slots; next += d.texts[i++].size)
    d.texts[i] = {next, job.header.text_bytes[i]};
  d.header.sender = role::grid;
  d.header.launch.replay = replay;
  d.header.launch.serial =
      static_cast<u32>(warp_team::from_lane(tid_x() == 0 ? machine::add(&ch.serials, 1) : 0, 0));
  d.counts = focus_on(d.header, d.axes(), position, job.edge);
  lay_out(d, true);
  d.id = grid_key(d.header);
  d.front_quads = static_cast<u16>(d.items_start);
  DEBUG_PRINT_ROLLED
  for (u32 i = 0; choose_chunk(d, i) && send_chunk<record_source<strided_reader>>(d);)
    ++i;
  warp_team::meet();
  if (tid_x() != 0)
    return;
  const launch_report report{record_kind::launch_end, 0, {}, {}, d.header.launch};
  message m;
  m.start(ch.records, report.launch.serial, sizeof report / sizeof(quad), false);
  m.set_run(0, m.total_quads, reinterpret_cast<u64>(&report));
  if (!send(m))
    machine::store(&ch.records.host->lost_report, 1);
  machine::raise_to(&ch.records.host->horizon, machine::load(&ch.records.head));
}

// Whether this is the first block of its launch to ask. A launch on another stream may come in
// between, and let a second one through; the host keeps only the first offender of a pass.
DEBUG_PRINT_DEVICE_FN bool wins_claim(const check_job& job, u32 replay) {
  const u64 key = (job.token << 32) | replay;
  return __atomic_exchange_n(job.claim, key, __ATOMIC_RELAXED) != key;
}

} // namespace

extern "C" __attribute__((global, launch_bounds(check_threads, check_blocks_per_sm))) void
debug_print_check(channel* ch, const __attribute__((grid_constant)) check_job job) {
  const u64 started =
      job.started_blocks != nullptr && tid_x() == 0 ? machine::add(job.started_blocks, 1) : 0;
  asm volatile(DEBUG_PRINT_SINCE_HOPPER "griddepcontrol.wait;" : : : "memory");
  if (!in_any_thread(share_offends(job)))
    return;
  const bool is_replay = job.started_blocks != nullptr;
  const u32 replay = is_replay ? static_cast<u32>(quotient(started, nctaid_x())) : not_replayed;
  if (!in_any_thread(tid_x() == 0 && (!is_replay || ch->options.launches.passes(replay)) &&
                     wins_claim(job, replay)))
    return;
  u64 position = first_offending_stretch(job);
  if (tid_x() >= 32)
    return;
  DEBUG_PRINT_ROLLED
  for (; position < job.selected; position += 32) {
    const u64 own = position + tid_x();
    if (const u32 lanes =
            machine::lanes_where(~0U, own < job.selected && offends(job, offset_of(job, own)))) {
      send_offender(*ch, job, position + __builtin_ctz(lanes), machine::from_lane(~0U, replay, 0));
      return;
    }
  }
}

} // namespace debug_print::detail
#endif

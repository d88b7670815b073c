// What the fake GPU does for the runtime's own kernels, and for those of adder.h: enough to send a
// small tensor through the ring.
#include "cuda/device/check_code.h"
#include "cuda/device/device_code.h"
#include "state.h"

#include <debug_print/detail/abi/selection.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <thread>

namespace {

launch_plan open_plan;
bool is_muted = false;
std::optional<strided_dump> parameter;

template <class T> T argument(const fake::launch& work, size_t index) {
  if (work.arguments.at(index).size() != sizeof(T)) // NOLINT(bugprone-sizeof-expression)
    fake::misuse("a parameter of " + work.function->name + " has changed");
  return bit_copy<T>(work.arguments[index].front());
}

void append(std::vector<u8>& message, const void* bytes, size_t size) {
  message.insert(message.end(), static_cast<const u8*>(bytes),
                 static_cast<const u8*>(bytes) + size);
}

void pad(std::vector<u8>& message) {
  message.resize(divide_up(message.size(), sizeof(quad)) * sizeof(quad));
}

// As one chunk. The tests never fill the ring.
void send(ring& to, std::vector<u8> message) {
  pad(message);
  const auto quads = static_cast<u16>(message.size() / sizeof(quad));
  chunk_header header{};
  header.message = to.head;
  header.total_quads = header.quads = quads;
  header.launch = open_plan.label.serial;
  u8* const chunk = to.bytes + to.head;
  std::memcpy(chunk + sizeof header, message.data(), message.size());
  std::memcpy(chunk + sizeof(u64), &header.message, sizeof header - sizeof(u64));
  std::atomic_ref(*reinterpret_cast<u64*>(chunk)).store(to.salt ^ to.head);
  to.head += chunk_bytes(quads);
}

launch_plan whole_plan(const plan_start& start) {
  std::array<u8, sizeof(launch_plan)> bytes{};
  std::memcpy(bytes.data(), &start, sizeof start);
  return bit_copy<launch_plan>(bytes);
}

void begin(channel& ch, const launch_plan& plan, u64* counter) {
  open_plan = plan;
  open_plan.label.serial = static_cast<u32>(ch.serials++);
  if (counter != nullptr && plan.label.replay == not_replayed)
    open_plan.label.replay = static_cast<u32>((*counter)++);
  is_muted = counter != nullptr && !ch.options.launches.passes(open_plan.label.replay);
  parameter.reset();
  if (plan.crumbs.places == 0)
    return;
  const u32 tag = open_plan.label.serial + 1;
  const trail_area area{ledger_bytes, 0, 1, plan.crumbs.trail_bytes, nullptr, tag, 1};
  *ch.deck.flights = {0, 1, open_plan.label, {1, 1, 1}, {plan.block[0], 1, 1}, plan.crumbs, area};
  std::atomic_ref(ch.deck.flights->tag).store(tag);
}

// Four lanes of warp 0 stay at the site, and the other warps wait for bytes. It lasts `count` ms, or
// faults if that is negative.
void leave_crumbs(u8* pool, int count) {
  constexpr u32 barrier = 1032;
  reinterpret_cast<ledger_entry*>(pool)[1] = {barrier, 1, 3, 3 * barrier, barrier, 512};
  for (u32 warp = 0; warp < open_plan.block[0] / 32; ++warp) {
    auto* const own = reinterpret_cast<trail*>(pool + ledger_bytes +
                                               (size_t{warp} * open_plan.crumbs.trail_bytes));
    *own = {
        {}, 1, barrier | polled_has_parity | polled_has_failed, {1, 0}, open_plan.label.serial + 1,
        0};
    std::ranges::fill(own->lanes, warp == 0 ? lane_has_ended : first_place + 2);
    if (warp == 0) {
      std::fill_n(own->lanes, 4, first_place);
      own->place = 0;
      own->values[0] = static_cast<u32>(count);
    }
    reinterpret_cast<u32*>(own + 1)[own->place] = warp == 0 ? 7 : 3;
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(count));
  if (count < 0)
    fake::fault(error::illegal_address);
}

void dump(channel& ch, strided_dump tensor, role sender = role::grid) {
  if (is_muted)
    return;
  record_header& header = tensor.header;
  header.launch = open_plan.label;
  header.sender = sender;
  const element_counts counts = select_elements(header, tensor.axes, selection{}, 0);
  std::vector<u8> message;
  append(message, &header, sizeof header);
  append(message, tensor.axes, header.rank * sizeof(axis));
  size_t text_bytes = 0;
  for (const u16 bytes : header.text_bytes)
    text_bytes += bytes;
  append(message, tensor.texts, text_bytes);
  pad(message);
  for (u64 i = 0; i < counts.kept; ++i) {
    u64 position = i;
    i64 offset = 0;
    for (int a = header.rank - 1; a >= 0; --a)
      offset += take_index(position, tensor.axes[a], true, a == 0) * tensor.axes[a].stride;
    const u64 address = header.address + static_cast<u64>(offset * header.item_bytes);
    if (sender == role::grid && !fake::is_readable(address, header.item_bytes)) {
      fake::fault(error::illegal_address);
      return;
    }
    append(message, bit_copy<const void*>(address), header.item_bytes);
  }
  send(ch.records, message);
}

strided_dump describe_ints(std::string_view name, u32 line, u64 address) {
  strided_dump tensor{};
  tensor.header.type = debug_print::dtype::i32;
  tensor.header.item_bytes = sizeof(int);
  tensor.header.site = fake_site + line - 2;
  tensor.header.line = line;
  tensor.header.address = address;
  const std::string text = std::string(name) + '\0' + "add.cu";
  tensor.header.text_bytes[site_text] = static_cast<u16>(text.copy(tensor.texts, text.size()));
  return tensor;
}

// The kernel `before`, and the scan's comparison with the allocations that the host has listed.
void describe_parameter(u64 values, int count) {
  parameter = describe_ints("values", 1, values);
  record_header& header = parameter->header;
  header.flags = has_address | has_stride;
  header.rank = 1;
  parameter->axes[0] = whole_axis(count, 1);
  header.status = open_plan.trust_views ? view_status::ok : view_status::not_allocated;
  for (const range& memory : std::span(open_plan.allocations, open_plan.allocation_count))
    if (memory.first <= values && values <= memory.last)
      header.status = values + (static_cast<u64>(count) * sizeof(int)) - 1 <= memory.last
                          ? view_status::ok
                          : view_status::beyond_allocation;
}

void scan(channel& ch, moment when) {
  if (!parameter)
    return;
  parameter->header.when = when;
  dump(ch, *parameter);
}

// A twin finds the channel only if the runtime has bound its module.
void run_twin(const CUmod_st& module, int count) {
  const auto state = bit_copy<module_state>(module.globals.at(symbols::state).front());
  if (state.bound == nullptr)
    fake::misuse("a twin runs in a module that is not bound");
  strided_dump scalar = describe_ints("count", 2, bit_copy<u64>(&count));
  scalar.header.block[0] = 1;
  scalar.header.thread[0] = scalar.header.linear_thread = 5;
  dump(*state.bound, scalar, role::chosen);
  if (open_plan.crumbs.places != 0)
    leave_crumbs(bit_copy<u8*>(state.crumbs), count);
}

void dump_from_host(channel& ch, bool has_markers, const strided_dump& tensor) {
  if (!has_markers) {
    open_plan.label = tensor.header.launch;
    is_muted = false;
  }
  dump(ch, tensor);
}

// Every tensor offends.
void check_for_watch(channel& ch, const check_job& job) {
  strided_dump tensor{};
  tensor.header = job.header;
  tensor.header.launch.replay = not_replayed;
  std::ranges::copy(job.axes, tensor.axes);
  std::ranges::copy(job.texts, tensor.texts);
  dump_from_host(ch, false, tensor);
}

void end(channel& ch) {
  if (open_plan.crumbs.places != 0)
    std::atomic_ref(ch.deck.flights->tag).store(0);
  launch_report report{};
  report.kind = record_kind::launch_end;
  report.launch = open_plan.label;
  std::vector<u8> message;
  append(message, &report, sizeof report);
  send(ch.records, message);
  std::atomic_ref(ch.records.host->horizon).store(ch.records.head);
}

} // namespace

void fake::end_dump(const launch& work) {
  const CUmod_st& module = *work.function->module;
  if (module.context->home()->id != module.home_id)
    return;
  const ring& records = argument<channel*>(work, 0)->records;
  std::atomic_ref(records.host->horizon).store(records.head);
}

void fake::run(const launch& work) {
  const CUmod_st& module = *work.function->module;
  if (module.context->home()->id != module.home_id)
    return; // lost with its context
  const std::string& name = work.function->name;
  if (name == "debug_print_begin")
    begin(*argument<channel*>(work, 0), argument<launch_plan>(work, 1), argument<u64*>(work, 2));
  else if (name == "debug_print_begin_short")
    begin(*argument<channel*>(work, 0), whole_plan(argument<plan_start>(work, 1)), nullptr);
  else if (name == "debug_print_dump")
    dump_from_host(*argument<channel*>(work, 0), argument<stream_words*>(work, 2) == nullptr,
                   argument<strided_dump>(work, 3));
  else if (name == "debug_print_check")
    check_for_watch(*argument<channel*>(work, 0), argument<check_job>(work, 1));
  else if (name == "debug_print_scan")
    scan(*argument<channel*>(work, 0), static_cast<moment>(work.arguments.back().front()));
  else if (name.ends_with(symbols::before))
    describe_parameter(argument<u64>(work, 0), argument<int>(work, 1));
  else if (name.ends_with(symbols::twin))
    run_twin(module, argument<int>(work, 1));
  else if (name == "debug_print_end")
    end(*argument<channel*>(work, 0));
}

#include "channel/inbox.h"

#include "channel/narrow.h"
#include "core/writing.h"

#include <debug_print/detail/abi/channel.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace debug_print::runtime {
namespace {

constexpr u64 batch_bytes = u64{32} << 20; // after each, the formatting threads are waited for

// How long a record waits for a leader, or for the rest of its group, while the kernel runs on.
constexpr std::chrono::seconds max_hold{1};

std::string describe_launch(const launch_origin& origin) {
  return fmt::format("launch {} of {}{}{}", origin.number, origin.kernel,
                     origin.replay ? fmt::format(", replay {}", *origin.replay) : "",
                     origin.graph ? fmt::format(" of graph {}", *origin.graph) : "");
}

} // namespace

inbox::inbox(const ring_memory& memory, int device, const option_values& options, recipient& to)
    : memory_(memory), device_(device), limit_(options.capture_limit()),
      selection_(options.needed_elements()), to_(to),
      reader_(
          memory, [this](arrival&& message) { receive(std::move(message)); },
          [this](u64 front_bytes, u64 bytes) { return to_.make_store(front_bytes, bytes); }) {}

bool inbox::read() { return reader_.read(batch_bytes); }

bool inbox::pump() {
  if (read())
    return true;
  const arbiter::clock::time_point now = arbiter::clock::now();
  for (auto& [serial, launch] : launches_)
    if (now - launch.held.holding_since().value_or(now) > max_hold)
      launch.held.release_all();
  if (launches_.empty())
    report_losses();
  return false;
}

inbox::open_launch& inbox::launch_for(u32 serial) {
  auto found = launches_.find(serial);
  if (found == launches_.end())
    found =
        launches_
            .emplace(serial, open_launch{arbiter([this](record&& r) { to_.deliver(r, no_form); })})
            .first;
  return found->second;
}

launch_origin inbox::origin_of(const launch_label& label) {
  launch_origin origin{to_.kernel_name(label.kernel), label.number,
                       label.replay == not_replayed ? std::nullopt : std::optional(label.replay),
                       device_};
  to_.complete(origin);
  return origin;
}

u32 inbox::count_pass(open_launch& launch, const record_header& header) {
  const u64 place = mix(mix(header.election, header.step), static_cast<u64>(header.when));
  ++launch.printed[mix(place, static_cast<u64>(header.sender))];
  if ((header.flags & has_pass) != 0)
    return header.pass;
  const u64 block = mix(mix(header.block[0], 0), (u64{header.block[1]} << 32) | header.block[2]);
  std::vector<u32>& passes = launch.passes[mix(place, block)];
  if (header.linear_thread >= passes.size())
    passes.resize(std::bit_ceil(header.linear_thread + 1U));
  return passes[header.linear_thread]++;
}

void inbox::receive(arrival&& message) {
  const u8& start = message.bytes.view.front();
  if (static_cast<record_kind>(start) == record_kind::launch_end) {
    end_launch(bit_copy<launch_report>(start));
    return;
  }
  open_launch& launch = launch_for(message.launch);
  if (static_cast<record_kind>(start) == record_kind::tally) {
    const auto tally = bit_copy<site_tally>(start);
    to_.site_was_reached(tally.site);
    if (tally.withheld != 0)
      launch.over_limit.push_back(tally);
    return;
  }
  if (static_cast<record_kind>(start) == record_kind::bundle) {
    receive_bundle(launch, message);
    return;
  }
  const u32 serial = message.launch;
  if (!forms_.restore(message.bytes)) {
    to_.warn("lost a record, since the one that it repeats was not read");
    return;
  }
  receive_record(launch, std::move(message));
  if ((serial & unannounced_serial) != 0)
    launches_.erase(serial);
}

void inbox::receive_bundle(open_launch& launch, const arrival& message) {
  const std::span<const u8> bytes = message.bytes.view;
  auto header = bit_copy<record_header>(bytes.front());
  header.kind = record_kind::tensor;
  const size_t front = front_size(header);
  std::vector<u8> single(bytes.begin(), bytes.begin() + static_cast<i64>(front + sizeof(quad)));
  decoder::repeated* alike = nullptr;
  for (size_t at = front; at < bytes.size(); at += sizeof(bundled_number)) {
    const auto number = bit_copy<bundled_number>(bytes[at]);
    std::ranges::copy(number.thread, header.thread);
    header.linear_thread = number.linear_thread;
    std::memcpy(&single[front], &number.bits, sizeof number.bits);
    if (alike == nullptr) {
      std::memcpy(single.data(), &header, sizeof header);
      alike = receive_record(launch, {{single, nullptr}, message.launch, nullptr});
    } else { // its elements are those of `single`
      std::ranges::copy(number.thread, alike->latest.thread.value().thread.begin());
      alike->latest.pass = count_pass(launch, header);
      to_.deliver(alike->latest, alike->form);
    }
  }
  launch.latest = header;
}

decoder::repeated* inbox::receive_record(open_launch& launch, arrival&& message) {
  if (needs_narrowing(message.bytes.view))
    message.bytes = shared_bytes::from(narrowed(message.bytes.view, selection_));
  auto header = bit_copy<record_header>(message.bytes.view.front());
  if (!launch.origin)
    launch.origin = origin_of(header.launch);
  launch.latest = header;
  if (header.sender != role::grid && header.gather == gather_scope::none)
    header.pass = count_pass(launch, header);
  // Ahead of the record, which may stop the program. It is no loss, so a trace does not keep it.
  if ((header.flags & has_offender) != 0 && !std::exchange(has_had_offender_, true))
    if (const std::string list = to_.list_pointers(*launch.origin); !list.empty())
      warn(fmt::format("{} has the first offender, and these pointers: {}",
                       describe_launch(*launch.origin), list));

  if (!message.bytes.owner) {
    const std::span<const u8> borrowed = message.bytes.view;
    if (!launch.held.lets_through(header)) {
      message.bytes = shared_bytes::from({borrowed.begin(), borrowed.end()});
    } else if (decoder::repeated* r = decoder_.decode_in_place(header, borrowed, *launch.origin)) {
      to_.deliver(r->latest, r->form);
      return r;
    }
  }
  record r = decoder_.decode(header, std::move(message.bytes), std::move(message.store));
  r.launch = launch.origin;
  if (r.status == view_status::not_allocated)
    add_remark(r, to_.remark_on_stray(header.address));
  if (r.type == dtype::ptr && r.axes.empty() && r.has_elements)
    add_remark(r, to_.remark_on_pointer(*launch.origin, bits_in(r.item(0))));
  launch.held.add(header, std::move(r));
  return nullptr;
}

void inbox::end_launch(const launch_report& report) {
  open_launch& launch = launch_for(report.launch.serial);
  launch.held.release_all();
  const auto which = [&] { return describe_launch(origin_of(report.launch)); };
  for (const site_tally& tally : launch.over_limit) {
    const std::string_view text = decoder_.text_of_site(tally.site);
    const size_t name_end = text.find('\0');
    to_.warn(fmt::format("DEBUG_PRINT_LIMIT={} withheld {} of {} records of {} ({}:{}) in {}",
                         limit_, tally.withheld, tally.admitted, text.substr(0, name_end),
                         base_name(text.substr(name_end + 1)), tally.line, which()));
  }
  if ((report.trouble & table_full) != 0)
    to_.warn(fmt::format("records are missing from {}: a launch can track {} sites, about {} "
                         "threads or blocks, and about {} warps that gather; narrow "
                         "DEBUG_PRINT_BLOCK or DEBUG_PRINT_NAME",
                         which(), max_sites, max_keyed_words, max_gathering_warps));
  if ((report.trouble & parameters_missed) != 0)
    to_.warn(fmt::format("the tensor parameters of {} were not dumped; annotate a local copy of "
                         "the parameter instead",
                         which()));
  if (const u64 lost = reader_.abandon(report.launch.serial); lost != 0)
    to_.warn(fmt::format("dropped {} unfinished records of {}: the output stalled, or a "
                         "parameter's extents differ between blocks",
                         lost, which()));
  if (report.launch.kernel != 0)
    to_.launch_ended(
        {origin_of(report.launch), std::to_array(report.grid), std::to_array(report.block)});
  launches_.erase(report.launch.serial);
  report_losses();
}

void inbox::report_fault(std::string_view fault, const open_launch& launch) {
  if (fault.empty() || !launch.origin || launch.origin->kernel.empty())
    return;
  const record_header& last = launch.latest;
  const std::string_view text = decoder_.text_of_site(last.site);
  const size_t name_end = text.find('\0');
  const std::string sender =
      last.sender == role::grid
          ? ""
          : fmt::format(", from block ({}), thread ({})", fmt::join(last.block, ", "),
                        fmt::join(last.thread, ", "));
  to_.warn(fmt::format("the GPU failed with {} during {}; its last record was {} ({}:{}{}{}){}",
                       fault, describe_launch(*launch.origin), text.substr(0, name_end),
                       base_name(text.substr(name_end + 1)), last.line,
                       last.when == moment::statement ? "" : " ", name_of(last.when), sender));
}

void inbox::close_launches(std::string_view fault) {
  salvage(memory_.capacity());
  for (auto& [serial, launch] : launches_) {
    launch.held.release_all();
    report_fault(fault, launch);
    if (launch.origin && std::any_of(launch.printed.begin(), launch.printed.end(),
                                     [&](const auto& p) { return p.second >= limit_; }))
      to_.warn(fmt::format("DEBUG_PRINT_LIMIT={} was reached in {}, which did not finish; what it "
                           "withheld was not counted",
                           limit_, describe_launch(*launch.origin)));
  }
  launches_.clear();
  const u64 cut_short = reader_.abandon(std::nullopt);
  if (cut_short != 0 || (reader_.is_behind_hole() && !std::exchange(reported_hole_, true)))
    to_.warn(fmt::format("lost at least {} records that were being written when the kernel stopped",
                         std::max<u64>(cut_short, 1)));
  report_losses();
}

void inbox::report_losses() {
  if (const u64 dropped = machine::load(&memory_.box().dropped); dropped > reported_drops_) {
    to_.warn(fmt::format("dropped {} records because the ring was full; raise DEBUG_PRINT_BUFFER, "
                         "or check that the output is being read",
                         dropped - reported_drops_));
    reported_drops_ = dropped;
  }
  if (machine::load(&memory_.box().lost_report) != 0 && !std::exchange(reported_lost_report_, true))
    to_.warn("the output stalled while launches ended, so they count as unfinished, and what "
             "their limits withheld is not known");
  if (!reported_unseen_ && machine::load(&memory_.box().unseen_launch) != 0) {
    to_.warn("a kernel's annotations were skipped, because its launch could not be followed: it "
             "went through dlsym, came from the device or from a hand-built graph node, or "
             "more than 128 launches were running");
    reported_unseen_ = true;
  }
}

} // namespace debug_print::runtime

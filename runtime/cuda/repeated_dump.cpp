#include "cuda/repeated_dump.h"

#include "channel/decode.h"
#include "cuda/driver/contexts.h"
#include "cuda/intercept/endings.h"
#include "cuda/intercept/hooks.h"
#include "cuda/launch/changes.h"
#include "cuda/launch/checks.h"
#include "cuda/queued_dump.h"
#include "process/host_memory.h"

#include <cmath>

namespace debug_print::runtime::cuda {
namespace {

// Memory that the host can write would have to be waited for.
std::optional<int> device_that_alone_holds(u64 address, u64 bytes) {
  const std::optional<allocation> memory = allocation_at(address);
  if (!memory || memory->host_can_write)
    return std::nullopt;
  const address_range view{address, address + bytes - 1};
  const std::optional<address_range> readable =
      memory->is_mapped_by_hand ? readable_part(*memory, address, view) : memory->extent;
  return readable && readable->holds(view.last) ? std::optional(memory->device) : std::nullopt;
}

} // namespace

std::unique_ptr<repeated_dump> repeated_dump::after(session& s, const host_request& request,
                                                    const u16* watch_pass) {
  const record_header& header = request.header;
  const byte_reach reach = reach_of(request.layout);
  if (header.status != view_status::ok || header.space != memory_space::global ||
      !request.has_stream || reach.first != 0 || current_context() == nullptr)
    return nullptr;
  const auto bytes = static_cast<u64>(std::ceil(reach.end));
  context_handle home = home_of(request.stream);
  if ((home != nullptr && home != current_home()) ||
      device_that_alone_holds(header.address, bytes) != device_of(current_context()))
    return nullptr;
  const std::shared_ptr<device_channel> channel = device_channel::current(s);
  auto kept = std::make_unique<repeated_dump>();
  kept->options_ = &s.options();
  kept->context_ = id_of(current_context());
  kept->channel_ = channel;
  kept->thread_ = std::this_thread::get_id();
  kept->stream_ = request.stream;
  kept->bytes_ = bytes;
  kept->passes_ = site_book::key_of_passes(request);
  kept->watch_pass_ = watch_pass;
  const trigger_rule trigger = s.watches().trigger_of(watch_in(header));
  if (!trigger.active) {
    kept->dump_ = std::make_unique<strided_dump>(package(request));
    kept->blocks_ = blocks_for(request, *kept->options_, channel->multiprocessors());
  } else if (const std::optional<check_job> job = plan_check(request, *kept->options_, trigger)) {
    kept->check_ = std::make_unique<check_job>(*job);
    kept->blocks_ = blocks_for(*job, channel->multiprocessors());
  } else {
    return nullptr;
  }
  return kept;
}

repeated_dump::outcome repeated_dump::queue(session& s, u64 address, stream_handle stream) {
  const std::shared_ptr<device_channel> channel = channel_.lock();
  record_header& header = check_ ? check_->header : dump_->header;
  // A dump's way to read its elements depends on the address's alignment.
  if (std::this_thread::get_id() != thread_ || s.choices().state() != activity::dumping ||
      &s.options() != options_ || has_unfinished_changes() || stream != stream_ || !channel ||
      (dump_ && (address ^ header.address) % sizeof(u32) != 0) ||
      id_of(current_context()) != context_ || !device_that_alone_holds(address, bytes_))
    return outcome::stale;
  const std::optional<u32> pass = s.sites().admit_again(passes_);
  if (!pass)
    return outcome::filtered_out;
  header.address = address;
  header.pass = header.launch.number = *pass;
  const std::optional<u32> step = s.choices().step();
  step_after_in(header) = step ? *step + 1 : 0;
  watch_pass_in(header) = watch_pass_ != nullptr ? *watch_pass_ : 0;
  if (check_) {
    channel->launch_check(stream, *check_, blocks_);
  } else {
    hook_new_objects();
    channel->launch_dump(stream, *dump_, blocks_);
  }
  wait_before_unmapping(channel);
  return outcome::queued;
}

} // namespace debug_print::runtime::cuda

#include "cuda/repeated_check.h"

#include "channel/decode.h"
#include "cuda/driver/contexts.h"
#include "cuda/driver/memory.h"
#include "cuda/intercept/endings.h"
#include "cuda/launch/checks.h"
#include "process/host_memory.h"

namespace debug_print::runtime::cuda {
namespace {

// Memory that the host can write would have to be waited for.
std::optional<int> device_that_alone_holds(u64 address, u64 bytes) {
  const std::optional<allocation> memory = allocation_at(address);
  if (!memory || memory->host_can_write || !memory->extent.holds(address + bytes - 1))
    return std::nullopt;
  return memory->device;
}

std::optional<u32> admit(session& s, const check_job& job) {
  host_request request{};
  request.header = job.header;
  request.is_unlimited = true;
  const u32 site_bytes = job.header.text_bytes[site_text];
  request.texts[site_text] = {job.texts, site_bytes};
  request.texts[title_text] = {job.texts + site_bytes, job.header.text_bytes[title_text]};
  return s.sites().admit_host_pass(request, false);
}

} // namespace

std::optional<repeated_check> repeated_check::after(session& s, const host_request& request) {
  const record_header& header = request.header;
  const trigger_rule trigger = s.watches().trigger_of(watch_in(header));
  const byte_reach reach = reach_of(request.layout);
  if (!trigger.active || header.status != view_status::ok || header.space != memory_space::global ||
      !request.has_stream || reach.first != 0 || current_context() == nullptr)
    return std::nullopt;
  repeated_check kept;
  kept.options_ = &s.options();
  kept.context_ = current_context_id();
  kept.thread_ = std::this_thread::get_id();
  kept.bytes_ = static_cast<u64>(reach.end);
  const std::optional<check_job> job = plan_check(request, *kept.options_, trigger);
  context_handle home = home_of(request.stream);
  if (!job || (home != nullptr && home != current_home()) ||
      device_that_alone_holds(header.address, kept.bytes_) != device_of(current_context()))
    return std::nullopt;
  kept.job_ = *job;
  return kept;
}

repeated_check::outcome repeated_check::queue(session& s, u64 address, CUstream_st* stream,
                                              u16 watch_pass) {
  if (s.choices().state() != activity::dumping || &s.options() != options_ ||
      std::this_thread::get_id() != thread_ || current_context_id() != context_ ||
      !device_that_alone_holds(address, bytes_))
    return outcome::stale;
  const std::optional<u32> pass = admit(s, job_);
  if (!pass)
    return outcome::filtered_out;
  job_.header.address = address;
  job_.header.pass = job_.header.launch.number = *pass;
  const std::optional<u32> step = s.choices().step();
  step_after_in(job_.header) = step ? *step + 1 : 0;
  watch_pass_in(job_.header) = watch_pass;
  const std::shared_ptr<device_channel> channel = device_channel::current(s);
  channel->launch_check(stream, job_, blocks_for(job_, channel->multiprocessors()));
  wait_before_unmapping(channel);
  return outcome::queued;
}

} // namespace debug_print::runtime::cuda

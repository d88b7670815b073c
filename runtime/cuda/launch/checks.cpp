#include "cuda/launch/checks.h"

#include "channel/decode.h"

#include <algorithm>

namespace debug_print::runtime::cuda {
namespace {

bool is_gapless(check_job job) {
  const std::span axes(job.axes, job.header.rank);
  std::ranges::sort(axes, {}, &axis::stride);
  i64 filled = 1;
  for (const axis& a : axes) {
    if (a.count != a.extent || (a.extent != 1 && a.stride != filled))
      return false;
    filled *= a.extent;
  }
  return true;
}

// A long path loses its start, which says the least.
void copy_texts(check_job& job, const host_request& request) {
  const std::string_view title(request.texts[title_text].data, request.texts[title_text].size);
  const std::string_view site(request.texts[site_text].data, request.texts[site_text].size);
  const std::string_view name = site.substr(0, site.find('\0') + 1);
  std::string_view file = site.substr(name.size());
  const size_t room = check_job::text_capacity - title.size() - name.size();
  file.remove_prefix(file.size() - std::min(file.size(), room));
  char* next = job.texts;
  for (const std::string_view words : {name, file, title})
    next = std::ranges::copy(words, next).out;
  job.header.text_bytes[site_text] = static_cast<u16>(name.size() + file.size());
  job.header.text_bytes[title_text] = static_cast<u16>(title.size());
}

// The one node that the stream's next would follow; null if there are none or several.
const void* last_captured(stream_handle stream) {
  int status = 0;
  const void* const* nodes = nullptr;
  size_t count = 0;
  const int error = api().cuStreamGetCaptureInfo(stream, &status, nullptr, nullptr,
                                                 static_cast<void*>(&nodes), &count);
  return error == cu::success && count == 1 ? *nodes : nullptr;
}

} // namespace

captured_check::captured_check(const check_job& job, u64 capture, stream_handle stream)
    : job_(job), capture_(capture), node_(last_captured(stream)) {}

bool captured_check::is_repeated_by(const check_job& job, u64 capture, stream_handle stream) const {
  // A watch has one trigger.
  const auto subject = [](const check_job& of) {
    const record_header& header = of.header;
    return std::tuple(header.address, header.type, of.selected, of.is_gapless, watch_in(header),
                      watch_pass_in(header));
  };
  return capture == capture_ && job.is_gapless && subject(job) == subject(job_) &&
         node_ != nullptr && last_captured(stream) == node_;
}

std::optional<check_job> plan_check(const host_request& request, const option_values& options,
                                    const trigger_rule& trigger) {
  check_job job{};
  job.header = request.header;
  job.header.flags |= has_pass;
  job.header.launch.number = job.header.pass;
  std::ranges::copy(request.axes, job.axes);
  const element_counts counts =
      select_elements(job.header, job.axes, options.needed_elements(true), 0);
  if (job.header.status != view_status::ok)
    throw std::runtime_error(std::string(explain(job.header.status)));
  // No float that is narrower than a byte has a NaN or an infinity.
  if (counts.selected == 0 || !trigger.applies_to(job.header) || request.layout.item_bits < 8)
    return std::nullopt;
  job.trigger = trigger;
  job.selected = counts.selected;
  job.edge = options.edge;
  job.is_in_order = counts.dense;
  job.is_gapless = counts.dense || is_gapless(job);
  copy_texts(job, request);
  return job;
}

u32 blocks_for(const check_job& job, u32 multiprocessors) {
  // Short of filling the device, a thread has one load to wait for.
  const u64 loads = job.is_gapless
                        ? divide_up<u64>(job.selected * job.header.item_bytes, sizeof(quad))
                        : job.selected;
  return static_cast<u32>(std::min<u64>(divide_up<u64>(loads, check_threads),
                                        u64{multiprocessors} * check_blocks_per_sm));
}

} // namespace debug_print::runtime::cuda

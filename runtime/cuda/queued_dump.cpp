#include "cuda/queued_dump.h"

#include "cuda/driver/contexts.h"
#include "cuda/driver/loading.h"
#include "cuda/intercept/endings.h"
#include "cuda/intercept/hooks.h"
#include "cuda/launch/checks.h"
#include "cuda/recipes.h"
#include "process/derived_request.h"
#include "process/host_memory.h"

#include <algorithm>
#include <cstring>

namespace debug_print::runtime::cuda {
namespace {

bool is_empty(const host_request& request) {
  return std::ranges::any_of(std::span(request.axes, request.header.rank),
                             [](const axis& a) { return a.extent <= 0; });
}

bool is_copied_verbatim(const host_request& request, const element_counts& counts) {
  return counts.dense && request.read == nullptr && !needs_recipe(request) &&
         request.layout.item_bits >= 8;
}

u32 quads_in_order(const host_request& request) {
  record_header header = request.header;
  auto axes = std::to_array(request.axes);
  const element_counts all = select_elements(header, axes.data(), selection(), 0);
  const u64 bytes = all.kept * header.item_bytes;
  return is_copied_verbatim(request, all) && bytes % sizeof(quad) == 0 &&
                 header.address % sizeof(u32) == 0
             ? static_cast<u32>(bytes / sizeof(quad))
             : 0;
}

const host_request* scales_of(const host_request& request) {
  const derived_request* derived = derived_request::behind(request);
  return derived != nullptr && derived->scales ? &*derived->scales : nullptr;
}

std::optional<queued_dump> plan_scales(const host_request& request) {
  if (scales_of(request) == nullptr)
    return std::nullopt;
  host_request scales = *scales_of(request);
  scales.has_stream = request.has_stream;
  scales.stream = request.stream;
  return queued_dump::plan(scales);
}

// For a view that reaches further than `readable`, where only masked elements may lie.
bool data_lies_within(const host_request& request, address_range readable) {
  constexpr double most_checked = 1 << 26;
  const derived_request* derived = derived_request::behind(request);
  std::vector<axis> axes;
  double count = 1;
  for (const axis& a : std::span(request.axes, request.header.rank))
    count *= static_cast<double>(axes.emplace_back(whole_axis(a.extent, 0)).count);
  if (derived == nullptr || !derived->parts.has_mask || count > most_checked)
    return false;
  index_walk walk(axes);
  for (auto left = static_cast<u64>(count); left > 0; --left, walk.next()) {
    const item_place place = place_in(derived->values, walk.index());
    if (!(readable.holds(place.address) && readable.holds(place.address + place.bytes - 1)) &&
        derived->holds(walk.index()))
      return false;
  }
  return true;
}

void warn_of_unknown_stream(const host_request& request) {
  const char* name = request.texts[site_text].data;
  const std::string_view file(name + std::strlen(name) + 1, name + request.texts[site_text].size);
  warn_once(fmt::format("{} ({}:{}) is not dumped: a stream capture is under way, and it is not "
                        "clear which stream the dump belongs on; add debug_print::stream(s)",
                        name, base_name(file), request.header.line));
}

} // namespace

u32 blocks_for(const host_request& request, const option_values& options, u32 multiprocessors) {
  record_header header = request.header;
  auto axes = std::to_array(request.axes);
  const element_counts counts = select_elements(header, axes.data(), options.needed_elements(), 0);
  const bool only_copies = is_copied_verbatim(request, counts) && !options.trigger.active;
  return detail::blocks_for(counts.selected, only_copies, multiprocessors * dump_blocks_per_sm);
}

strided_dump package(const host_request& request) {
  strided_dump dump{};
  dump.quads_in_order = quads_in_order(request);
  dump.header = request.header;
  dump.header.flags |= has_pass;
  dump.header.summaries = 0; // see host_request::has_recipe
  std::ranges::copy(request.axes, dump.axes);
  dump.layout = request.layout;
  dump.layout.count = request.read == nullptr ? 0 : dump.layout.count;
  u32 used = 0;
  for (int i = 0; i < text_slots; ++i) {
    const text& words = request.texts[i];
    if (words.size > strided_dump::text_capacity - used)
      throw std::length_error(
          "its name, file, title and the names of its fields exceed 2560 bytes");
    std::copy_n(words.data, words.size, dump.texts + used);
    dump.header.text_bytes[i] = static_cast<u16>(words.size);
    used += words.size;
  }
  return dump;
}

std::optional<queued_dump> queued_dump::plan(host_request& request) {
  const record_header& header = request.header;
  if ((header.flags & has_address) == 0 || header.address == 0 || request.is_object ||
      loaded_driver() == nullptr)
    return std::nullopt;
  hook_new_objects();
  const std::optional<stream_handle> stream =
      request.has_stream ? std::optional(request.stream) : std::nullopt;
  const relaxed_capture_scope relaxed;
  std::optional<allocation> memory = allocation_at(header.address);
  if (!memory) {
    const capture_guard captures;
    for (graph_handle graph : captures.graphs())
      memory = memory ? memory : allocation_in(graph, header.address);
  }
  // Where the host can read the memory, it does so rather than give up.
  const bool device_can_read = stored_part(request).layout.count >= 0 &&
                               header.type != dtype::composite &&
                               (scales_of(request) == nullptr || plan_scales(request));
  if (!memory || (memory->is_pinned && !stream) || (memory->host_can_write && !device_can_read))
    return std::nullopt;
  request.header.space = memory->is_pinned ? memory_space::host : memory_space::global;
  return queued_dump(*memory, stream);
}

std::string queued_dump::remark_on_stray(u64 address) {
  if (loaded_driver() == nullptr)
    return {};
  const relaxed_capture_scope relaxed;
  return distance_from_allocations(address);
}

bool queued_dump::is_captured() const {
  return stream_ ? capturing_graph(*stream_) != nullptr : capture_guard().any();
}

context_handle queued_dump::context() const {
  if (context_handle of_stream = stream_ ? home_of(*stream_) : nullptr)
    return of_stream == current_home() ? current_context() : of_stream;
  // Work in another context of the device would not be ordered before the dump.
  const bool is_elsewhere = !stream_ && memory_.context != nullptr && !memory_.host_can_write &&
                            memory_.context != current_home();
  int device = 0;
  if (!is_elsewhere && current_context() != nullptr &&
      api().cuCtxGetDevice(&device) == cu::success &&
      (device == memory_.device || memory_.host_can_write))
    return current_context();
  return memory_.context != nullptr ? memory_.context : primary_context(memory_.device);
}

view_status queued_dump::check_view(host_request& request) const {
  const linear_layout& layout = stored_part(request).layout;
  if (layout.count < 0)
    return view_status::needs_strides;
  if (is_empty(request))
    return request.header.status;
  const byte_reach reach = reach_of(layout);
  const long double first = request.header.address + reach.first;
  const long double end = request.header.address + reach.end;
  if (!memory_.host_can_write && device_of(current_context()) != memory_.device)
    return view_status::other_device;
  if (first < 0 || end > all_addresses.last)
    return view_status::beyond_allocation;
  const address_range view{static_cast<u64>(first), static_cast<u64>(end - 0.125L)};
  const std::optional<address_range> readable =
      readable_part(memory_, request.header.address, view);
  if (!readable)
    return view_status::other_device;
  if ((readable->holds(view.first) && readable->holds(view.last)) ||
      data_lies_within(request, *readable))
    return request.header.status;
  note_overrun(request.header, static_cast<double>(readable->first - first),
               static_cast<double>(end - 1 - readable->last));
  return view_status::beyond_allocation;
}

bool queued_dump::enqueue(session& s, host_request& request,
                          const trigger_rule& own_trigger) const {
  const relaxed_capture_scope relaxed;
  view_status& status = request.header.status;
  const context_scope inside(context());
  const bounded_waits bounded(stream_);
  status = status == view_status::ok ? check_view(request) : status;
  if (status == view_status::other_device && memory_.is_pinned && !memory_.is_mapped_by_hand &&
      !is_captured()) {
    device_channel::current(s)->wait_patiently(stream_, "to dump pinned memory");
    status = view_status::ok;
    return false;
  }
  const std::optional<queued_dump> scales = plan_scales(request);
  if (status == view_status::ok && scales_of(request) != nullptr && !is_empty(request)) {
    host_request own = *scales_of(request);
    if (!scales || scales->check_view(own) != view_status::ok)
      status = view_status::unread_scales;
  }
  if (status != view_status::ok)
    return false;
  const std::optional<std::vector<u8>> recipe =
      needs_recipe(request) ? write_recipe(request, s.options().needed_elements())
                            : std::vector<u8>();
  if (!recipe) {
    status = view_status::needs_strides;
    return false;
  }

  const std::shared_ptr<device_channel> channel = device_channel::current(s);
  const auto launch = [&](stream_handle stream) {
    if (own_trigger.active) {
      if (std::optional<check_job> job = plan_check(request, s.options(), own_trigger))
        channel->launch_check(stream, *job, blocks_for(*job, channel->multiprocessors()));
      return;
    }
    strided_dump dump = package(request);
    const auto launch_with = [&](u64 address) {
      dump.recipe = address;
      channel->launch_dump(stream, dump,
                           blocks_for(request, s.options(), channel->multiprocessors()));
    };
    if (recipe->empty())
      launch_with(0);
    else
      with_recipe_on_device(channel, stream, *recipe, launch_with);
  };
  if (stream_) {
    launch(*stream_);
  } else if (const capture_guard captures; !captures.any()) {
    channel->between_all_streams(launch);
  } else if (const std::optional<stream_handle> only = captures.only_choice()) {
    launch(*only);
  } else {
    warn_of_unknown_stream(request);
  }
  if (is_captured())
    return true;
  // The host's next statement could change the memory before the queued work has read it.
  if (memory_.host_can_write || (scales && scales->memory_.host_can_write))
    channel->wait_patiently(stream_, "to dump managed or pinned memory");
  else
    wait_before_unmapping(channel);
  return true;
}

} // namespace debug_print::runtime::cuda

#include "cuda/launch/device_channel.h"

#include "cuda/driver/captures.h"
#include "cuda/driver/contexts.h"
#include "cuda/driver/loading.h"
#include "cuda/launch/departures.h"
#include "cuda/launch/memory_questions.h"

#include <unistd.h>

#include <algorithm>
#include <cstddef>

namespace debug_print::runtime::cuda {
namespace {

// How long anything waits without seeing progress: a producer for room, or the exit for a kernel.
constexpr std::chrono::seconds patience{10};

struct registry {
  std::mutex mutex;
  std::map<u64, std::shared_ptr<device_channel>> channels;
  pid_t owner = 0;
};

registry& all_channels() {
  static auto& instance = *new registry;
  return instance;
}

// Registered after the CUDA runtime has started, so it runs before that shuts down.
void wait_at_exit() {
  const guest_scope guest;
  registry& all = all_channels();
  if (all.owner != getpid())
    return;
  const std::scoped_lock lock(all.mutex);
  for (const auto& [id, channel] : all.channels) {
    try {
      channel->wait_patiently(std::nullopt, "at exit");
    } catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch)
      // The context has been destroyed, so nothing is running.
    }
  }
}

settings settings_for(session& s) {
  const option_values& options = s.options();
  return {options.capture_limit(),
          s.choices().state() == activity::dumping ? options.launches : range_filter{true, 0, {}},
          options.hits,
          options.list_sites || options.filters_anything(),
          options.needed_elements(),
          rule_for_kernels(options)};
}

std::string for_hopper(std::string code) {
  for (const auto& [from, to] :
       {std::pair<std::string_view, const char*>{".version 7.7", ".version 7.8"},
        {".target sm_70", ".target sm_90"},
        {DEBUG_PRINT_SINCE_HOPPER, ""}})
    for (size_t at = 0; (at = code.find(from, at)) != std::string::npos;)
      code.replace(at, from.size(), to);
  return code;
}

} // namespace

std::optional<u64> current_context_id() { return id_of(current_home()); }

std::shared_ptr<device_channel> device_channel::current(session& s) {
  const u64 id = current_context_id().value_or(0);
  registry& all = all_channels();
  const std::scoped_lock lock(all.mutex);
  if (const auto found = all.channels.find(id); found != all.channels.end())
    return found->second;
  auto channel = std::make_shared<device_channel>(s);
  if (std::exchange(all.owner, getpid()) == 0) {
    std::ignore = std::atexit(wait_at_exit);
    wait_before_departures(wait_at_exit);
  }
  return all.channels[id] = channel;
}

std::shared_ptr<device_channel> device_channel::find(u64 context_id) {
  registry& all = all_channels();
  const std::scoped_lock lock(all.mutex);
  const auto found = all.channels.find(context_id);
  return found != all.channels.end() ? found->second : nullptr;
}

std::vector<std::shared_ptr<device_channel>> device_channel::all() {
  registry& all = all_channels();
  const std::scoped_lock lock(all.mutex);
  std::vector<std::shared_ptr<device_channel>> found;
  if (all.owner == getpid())
    for (const auto& [id, channel] : all.channels)
      found.push_back(channel);
  return found;
}

void device_channel::close(session& s, u64 context_id) {
  registry& all = all_channels();
  std::unique_lock lock(all.mutex);
  const auto node = all.channels.extract(context_id);
  lock.unlock();
  if (node.empty())
    return;
  s.flights().close(*node.mapped()->ring_);
  s.close_ring(*node.mapped()->ring_);
}

device_channel::device_channel(session& s)
    : session_(s), context_(current_home()), context_id_(id_of(context_)),
      ring_(std::make_shared<ring_memory>(s.options().buffer_bytes)) {
  const driver_api& cu = api();
  const context_scope inside(context_);
  const relaxed_capture_scope relaxed;
  check(cu.cuCtxGetDevice(&device_), "find the device");
  check(cu.cuDeviceGetAttribute(&multiprocessors_, cu::multiprocessor_count, device_),
        "query the device");

  int generation = 0;
  check(cu.cuDeviceGetAttribute(&generation, cu::compute_capability_major, device_),
        "query the device");
  overlaps_launches_ = generation >= 9;

  module_handle module = load(device_code_ptx);
  check(cu.cuModuleGetFunction(&begin_, module, "debug_print_begin"), "load a kernel");
  check(cu.cuModuleGetFunction(&short_begin_, module, "debug_print_begin_short"), "load a kernel");
  check(cu.cuModuleGetFunction(&end_, module, "debug_print_end"), "load a kernel");
  check(cu.cuModuleGetFunction(&dump_, module, "debug_print_dump"), "load a kernel");
  check(cu.cuModuleGetFunction(&scan_, module, "debug_print_scan"), "load a kernel");
  check(cu.cuModuleGetFunction(&idle_, module, "debug_print_idle"), "load a kernel");
  for (stream_handle* stream : {&setup_stream_, &dump_stream_})
    check(cu.cuStreamCreate(stream, cu::stream_non_blocking), "create a stream");
  for (event_handle* event : {&order_event_, &wait_event_})
    check(cu.cuEventCreate(event, cu::event_disable_timing), "create an event");
  check(cu.cuMemAlloc(&state_, sizeof(channel)), "allocate the channel");
  check(cu.cuMemsetD8Async(state_, 0, sizeof(channel), setup_stream_), "clear the channel");

  u8* mapped = nullptr;
  check(cu.cuMemHostRegister(ring_->data(), ring_->size(), cu::host_register_device_map),
        "pin the ring");
  check(cu.cuMemHostGetDevicePointer(&mapped, ring_->data(), 0), "map the ring");
  const ring records = ring_->producer_state(mapped, s.options().drop_when_full,
                                             std::chrono::nanoseconds(patience).count());
  const settings options = settings_for(s);
  copy_in(state_ + offsetof(channel, records), &records, sizeof records);
  copy_in(state_ + offsetof(channel, options), &options, sizeof options);
  if (s.options().follows_launches()) {
    crumbs_ = std::make_shared<crumb_memory>(s.options(), device_);
    const flight_deck deck = crumbs_->deck();
    copy_in(state_ + offsetof(channel, deck), &deck, sizeof deck);
    s.flights().open(crumbs_, ring_, device_);
  }
  s.open_ring(ring_, device_, [&s, context = context_, heap = heap_bytes_, memory = ring_] {
    answer_in_background(s, context, *heap, memory);
  });
}

module_handle device_channel::load(const char* code) const {
  return load_module(overlaps_launches_ ? for_hopper(code).c_str() : code,
                     "load debug_print's kernels");
}

void device_channel::note_heap() {
  size_t bytes = 0;
  api().cuCtxGetLimit(&bytes, cu::heap_limit);
  *heap_bytes_ = bytes;
}

void device_channel::copy_in(u64 to, const void* from, size_t size) {
  check(api().cuMemcpyHtoDAsync(to, from, size, setup_stream_), "write to the device");
  check(api().cuStreamSynchronize(setup_stream_), "write to the device");
}

std::vector<u8> device_channel::read(u64 address, size_t size) {
  std::vector<u8> bytes(size);
  check(api().cuMemcpyDtoHAsync(bytes.data(), address, size, setup_stream_),
        "read from the device");
  check(api().cuStreamSynchronize(setup_stream_), "read from the device");
  return bytes;
}

void device_channel::bind(u64 module_variable, bool has_sites_in_place) {
  const relaxed_capture_scope relaxed;
  // The module's sites were registered when it was loaded, perhaps after this channel was made.
  if (const std::vector<u64> muted = session_.sites().muted(); !muted.empty()) {
    std::vector<u64> buckets(muted_buckets);
    for (const u64 id : muted)
      buckets[id % muted_buckets] = id;
    copy_in(state_ + offsetof(channel, muted_sites), buckets.data(), sizeof(channel::muted_sites));
  }
  const module_state state{bit_copy<channel*>(state_), has_sites_in_place ? 1U : 0U,
                           quiet_range_of(session_.options().trigger),
                           crumbs_ ? crumbs_->address() : 0};
  copy_in(module_variable, &state, sizeof state);
}

void device_channel::follow_options(bool in_turn) {
  if (id_of(context_) != context_id_) // a call that we do not see has reset it
    return;
  const context_scope inside(context_);
  const relaxed_capture_scope relaxed;
  const settings options = settings_for(session_);
  std::vector<u64> buckets(muted_buckets);
  for (const u64 id : session_.sites().muted())
    buckets[id % muted_buckets] = id;
  const auto write = [&](stream_handle stream) {
    check(api().cuMemcpyHtoDAsync(state_ + offsetof(channel, options), &options, sizeof options,
                                  stream),
          "change the options");
    check(api().cuMemcpyHtoDAsync(state_ + offsetof(channel, muted_sites), buckets.data(),
                                  sizeof(channel::muted_sites), stream),
          "change the options");
  };
  if (in_turn)
    between_all_streams(write);
  else
    write(setup_stream_);
  check(api().cuStreamSynchronize(in_turn ? dump_stream_ : setup_stream_), "change the options");
}

// They are never reused. The way to learn that a graph has gone, a user object, makes the driver keep
// some 200 bytes for good, and a counter of replays has eight.
u64 device_channel::new_zeros(size_t bytes) {
  if (zeros_end_ - next_zeros_ < bytes) {
    const relaxed_capture_scope relaxed;
    const std::vector<u8> zeros(131072);
    u64 first = 0;
    check(api().cuMemAlloc(&first, zeros.size()), "allocate counters");
    copy_in(first, zeros.data(), zeros.size());
    next_zeros_ = first;
    zeros_end_ = first + zeros.size();
  }
  return std::exchange(next_zeros_, next_zeros_ + bytes);
}

u64 device_channel::words_of(stream_handle stream) {
  unsigned long long id = 0;
  check(api().cuStreamGetId(stream, &id), "queue the dump");
  if (const auto found = stream_words_.find(id); found != stream_words_.end())
    return found->second;
  // A stream that is forgotten too soon only gets other words.
  constexpr size_t most_streams = 1024;
  if (stream_words_.size() == most_streams)
    stream_words_.erase(stream_words_.begin());
  return stream_words_[id] = new_zeros(sizeof(stream_words));
}

void device_channel::announce(stream_handle stream, launch_plan& plan,
                              const std::function<void()>& launch) {
  static std::atomic<u64> tokens{0};
  plan.token = ++tokens;
  plan.label.replay = not_replayed;
  const std::scoped_lock lock(launch_mutex_);
  u64 counter = 0;
  if (const std::optional<u64> capture = capture_id(stream)) {
    counter = new_zeros(sizeof(u64));
    plan.label.number = session_.launches().note_captured(plan.label.number, *capture);
  }
  const bool overlaps = overlaps_launches_ && counter == 0;
  plan.starts_early = plan.starts_early && overlaps;
  std::array<void*, 3> opening{&state_, &plan, &counter};
  check(api().cuLaunchKernel(counter == 0 && plan.allocation_count == 0 ? short_begin_ : begin_, 1,
                             1, 1, begin_kernel_threads, 1, 1, 0, stream, opening.data(), nullptr),
        "announce the launch");
  launch();
  // If this fails, the stream has, and the program's own next call says so.
  std::array<void*, 2> closing{&state_, &plan.token};
  const launch_attribute early{cu::launch_programmatic_serialization, {1}};
  const driver_extended_launch ending{{1, 1, 1}, {end_kernel_threads, 1, 1}, 0, stream,
                                      &early,    overlaps ? 1U : 0U};
  api().cuLaunchKernelEx(&ending, end_, closing.data(), nullptr);
}

int device_channel::launch_scan(stream_handle stream, const launch_plan& plan, moment when) {
  u64 token = plan.token;
  std::array<void*, 3> arguments{&state_, &token, &when};
  return api().cuLaunchKernel(scan_, multiprocessors() * dump_blocks_per_sm, 1, 1, dump_threads, 1,
                              1, 0, stream, arguments.data(), nullptr);
}

kernel_node device_channel::idle_launch() {
  return {idle_, {1, 1, 1}, {1, 1, 1}, 0, nullptr, nullptr};
}

void device_channel::launch_dump(stream_handle stream, strided_dump& dump, u32 blocks) {
  launch_plan plan{};
  plan.label.number = dump.header.pass;
  std::ranges::copy(std::array{blocks, 1U, 1U}, plan.grid);
  std::ranges::copy(std::array{dump_threads, 1U, 1U}, plan.block);
  u64 words = 0;
  int status = cu::success;
  const auto launch = [&] {
    std::array<void*, 4> arguments{&state_, &plan.token, &words, &dump};
    status = api().cuLaunchKernel(dump_, blocks, 1, 1, dump_threads, 1, 1, 0, stream,
                                  arguments.data(), nullptr);
  };
  // The markers count a graph's replays, and keep its instances apart.
  if (capturing_graph(stream) != nullptr) {
    announce(stream, plan, launch);
  } else {
    const std::scoped_lock lock(launch_mutex_);
    words = words_of(stream);
    dump.header.launch = {unannounced_serial | unannounced_dumps_++, 0, plan.label.number,
                          not_replayed};
    launch();
  }
  check(status, "queue the dump");
}

void device_channel::launch_check(stream_handle stream, check_job& job, u32 blocks) {
  // Ahead of the lock, since loading takes that of the captures.
  if (check_ == nullptr) {
    const context_scope inside(context_);
    const relaxed_capture_scope relaxed;
    function_handle loaded = nullptr;
    check(api().cuModuleGetFunction(&loaded, load(check_code_ptx), "debug_print_check"),
          "load a kernel");
    function_handle none = nullptr;
    check_.compare_exchange_strong(none, loaded);
  }
  const std::scoped_lock lock(launch_mutex_);
  if (check_claim_ == 0) {
    const context_scope inside(context_);
    check_claim_ = new_zeros(sizeof(u64));
  }
  job.token = ++checks_;
  job.claim = bit_copy<u64*>(check_claim_);
  job.started_blocks = nullptr;
  const std::optional<u64> capture = capture_id(stream);
  if (capture) {
    if (latest_check_ && latest_check_->is_repeated_by(job, *capture, stream))
      return;
    job.started_blocks = bit_copy<u64*>(new_zeros(sizeof(u64)));
    job.header.launch.number = session_.launches().note_captured(job.header.pass, *capture);
  }
  std::array<void*, 2> arguments{&state_, &job};
  const launch_attribute early{cu::launch_programmatic_serialization, {1}};
  const driver_extended_launch launch{{blocks, 1, 1},
                                      {check_threads, 1, 1},
                                      0,
                                      stream,
                                      &early,
                                      capture && overlaps_launches_ ? 1U : 0U};
  check(api().cuLaunchKernelEx(&launch, check_, arguments.data(), nullptr), "queue the check");
  if (capture)
    latest_check_.emplace(job, *capture, stream);
}

void device_channel::between_all_streams(const std::function<void(stream_handle)>& enqueue) {
  const std::scoped_lock lock(launch_mutex_);
  check(api().cuCtxRecordEvent(context_, order_event_), "order the dump");
  check(api().cuStreamWaitEvent(dump_stream_, order_event_, 0), "order the dump");
  enqueue(dump_stream_);
  check(api().cuEventRecord(order_event_, dump_stream_), "order the dump");
  check(api().cuCtxWaitEvent(context_, order_event_), "order the dump");
}

bool device_channel::wait_patiently(std::optional<stream_handle> stream,
                                    std::string_view occasion) {
  // A call that we do not see may have reset the context, and with it our events.
  unsigned long long id = 0;
  if (has_failed(api().cuCtxGetId(context_, &id)) || id != context_id_)
    return false;
  // A default stream is that of the current context, which may be a green one.
  const context_scope inside(stream ? current_context() : context_);
  const relaxed_capture_scope relaxed;
  const std::scoped_lock lock(wait_mutex_);
  int status = cu::success;
  if (stream) {
    status = api().cuEventRecord(wait_event_, *stream);
  } else {
    const capture_guard captures;
    if (captures.any())
      return false;
    status = api().cuCtxRecordEvent(context_, wait_event_);
  }
  if (has_failed(status))
    return false;
  check(status, stream ? "wait for the stream" : "wait for the device");
  auto since = std::chrono::steady_clock::now();
  u64 progress = session_.progress();
  status = poll_event(wait_event_, [&] {
    const auto now = std::chrono::steady_clock::now();
    if (const u64 latest = session_.progress(); std::exchange(progress, latest) != latest)
      since = now;
    return now - since > patience;
  });
  if (status == cu::not_ready)
    warn(fmt::format("stopped waiting {} for a kernel that has been silent for {} s; anything that "
                     "it dumps later may be missing or out of date",
                     occasion, patience.count()));
  if (!has_failed(status))
    session_.catch_up();
  return status == cu::success;
}

bool device_channel::has_failed(int status) {
  const bool is_fatal = std::ranges::count(cu::fatal_errors, status) != 0;
  if (is_fatal)
    session_.print_remains(error_name(status), device_);
  return is_fatal;
}

} // namespace debug_print::runtime::cuda

#include "cuda/driver/loading.h"

#include "cuda/driver/captures.h"
#include "cuda/driver/contexts.h"

#include <fmt/format.h>

#include <chrono>
#include <map>

namespace debug_print::runtime::cuda {
namespace {

using namespace std::chrono_literals;

constexpr auto longest_wait = 10s;

thread_local const bounded_waits* innermost = nullptr;

struct context_wait {
  event_handle event = nullptr;
  std::chrono::steady_clock::time_point deadline;
};

// An event that follows the work which is waited for. A wait that is unfinished goes on.
std::optional<context_wait> start_wait() {
  const capture_guard captures; // keeps captures from beginning, and guards the map
  static auto& waits = *new std::map<std::optional<u64>, context_wait>;
  if (bounded_waits::is_in_capture())
    return std::nullopt;
  context_handle home = current_home();
  const context_scope inside(home);
  context_wait& wait = waits[id_of(home)];
  if (wait.event == nullptr)
    check(api().cuEventCreate(&wait.event, cu::event_disable_timing), "create an event");
  else if (api().cuEventQuery(wait.event) == cu::not_ready)
    return wait;
  check(api().cuCtxRecordEvent(home, wait.event), "wait for the device");
  wait.deadline = std::chrono::steady_clock::now() + longest_wait;
  return wait;
}

} // namespace

context_is_busy::context_is_busy()
    : std::runtime_error(fmt::format("CUDA cannot set up dumps until the device's earlier work has "
                                     "ended, and that has taken over {} s",
                                     longest_wait.count())) {}

bounded_waits::bounded_waits(std::optional<stream_handle> stream)
    : stream_(stream), outer_(std::exchange(innermost, this)) {}

bounded_waits::~bounded_waits() { innermost = outer_; }

bool bounded_waits::is_in_capture() {
  return capture_guard().any() ||
         (innermost != nullptr && innermost->stream_ && capture_id(*innermost->stream_));
}

void bounded_waits::await_context() {
  if (innermost == nullptr)
    return;
  const relaxed_capture_scope relaxed;
  const std::optional<context_wait> wait = start_wait();
  const auto is_late = [&] { return std::chrono::steady_clock::now() > wait->deadline; };
  if (wait && poll_event(wait->event, is_late) == cu::not_ready)
    throw context_is_busy();
}

module_handle load_module(const void* image, const char* action) {
  bounded_waits::await_context();
  module_handle module = nullptr;
  check(api().cuModuleLoadData(&module, image), action);
  return module;
}

} // namespace debug_print::runtime::cuda

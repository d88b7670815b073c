#include "process/flight_monitor.h"

#include "core/rank.h"
#include "core/threads.h"
#include "process/session.h"

#include <debug_print/detail/device/machine.h>
#include <unistd.h>

#include <thread>

namespace debug_print::runtime {
namespace {

using namespace std::chrono_literals;

constexpr auto tick = 20ms;
constexpr auto movement_window = 250ms; // a warp that passes no site for this long stands still

std::atomic<pid_t> monitored_process{0}; // a forked child has no thread
std::atomic<bool> is_asked{false};

void on_signal(int /*signal*/) {
  const int error = errno;
  if (monitored_process == getpid())
    is_asked = true;
  else
    warn_in_signal_handler({"this process follows no kernel"});
  errno = error;
}

// With a tag of zero if the slot is free, or changes hands meanwhile.
flight flight_at(const flight_board& board, size_t index) {
  const flight& shared = board.flights()[index];
  const u64 tag = machine::load(&shared.tag);
  if (tag == 0)
    return {};
  const flight copy = shared;
  std::atomic_thread_fence(std::memory_order_acquire);
  return machine::load(&shared.tag) == tag ? copy : flight{};
}

} // namespace

void answer_signal(int signal) {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

u32 flight_monitor::add_places(std::vector<known_place> places) {
  const std::scoped_lock lock(places_mutex_);
  places_.push_back(std::move(places));
  return static_cast<u32>(places_.size());
}

void flight_monitor::open(std::shared_ptr<flight_board> board, std::shared_ptr<ring_memory> ring,
                          int device) {
  const std::scoped_lock lock(mutex_);
  contexts_.push_back({std::move(board), std::move(ring), device});
  if (monitored_process.exchange(getpid()) == getpid())
    return;
  const signals_blocked blocked;
  std::thread([this] { look_forever(); }).detach();
}

void flight_monitor::close(const ring_memory& ring) {
  const std::scoped_lock lock(mutex_);
  contexts_.remove_if([&](const context& c) { return c.ring.get() == &ring; });
}

void flight_monitor::finish() {
  if (monitored_process == getpid())
    look({});
}

void flight_monitor::look_forever() {
  pthread_setname_np(pthread_self(), "debug_print");
  const guest_scope defaults;
  for (auto before = std::chrono::steady_clock::now();;) {
    std::this_thread::sleep_for(tick);
    const auto now = std::chrono::steady_clock::now();
    try {
      // A process that was stopped has not seen what its launches did meanwhile.
      look(std::min<seconds>(now - std::exchange(before, now), 1s));
    } catch (const std::exception& error) {
      warn_once(fmt::format("a running kernel could not be reported: {}", error.what()));
    }
  }
}

void flight_monitor::look(seconds elapsed) {
  const std::scoped_lock lock(mutex_);
  const option_values& options = session_.options();
  const bool reports_all = is_asked.exchange(false);
  bool any_hangs = false;
  bool any_runs = false;
  for (context& c : contexts_) {
    const u64 last_wait = machine::load(&c.ring->box().last_wait);
    // Under DEBUG_PRINT_LAST nothing is output, and a livelock may keep the ring full for ever.
    const bool waits_for_output =
        std::exchange(c.last_wait, last_wait) != last_wait && options.last == 0;
    for (size_t i = 0; i < max_launches; ++i) {
      followed& known = c.launches[i];
      const flight before = std::exchange(known.launch, flight_at(*c.board, i));
      if (known.launch.tag != before.tag && known.is_reported)
        warn(fmt::format("{} has ended after all, after {:.1f} s", name_of_launch(c, before),
                         known.run_time.count()));
      // A marker saves itself a fence, so a flight is whole only at the second look.
      if (known.launch.tag != before.tag || before.tag == 0) {
        known = {known.launch};
        continue;
      }
      if (before.has_started != 0 && !waits_for_output)
        known.run_time += elapsed;
      const bool hangs = options.hang_seconds > 0 &&
                         known.run_time.count() >= options.hang_seconds &&
                         !std::exchange(known.is_reported, true);
      any_hangs = any_hangs || hangs;
      any_runs = true;
      if (hangs || reports_all)
        report(c, i,
               known.launch.has_started == 0
                   ? "waits for room on the GPU"
                   : fmt::format("has run for {:.1f} s", known.run_time.count()),
               movement_window);
    }
  }
  if (any_hangs && options.stops)
    session_.stop_program();
  if (reports_all && !any_runs)
    warn(fmt::format("no kernel with sites has been running for {} ms", tick.count()));
}

void flight_monitor::report_fault(std::string_view fault, std::optional<int> device) {
  const std::scoped_lock lock(mutex_);
  // Its launches will never end.
  contexts_.remove_if([&](const context& c) {
    if (device.value_or(c.device) != c.device)
      return false;
    for (size_t i = 0; i < max_launches; ++i)
      report(c, i, fmt::format("was running when the GPU failed with {}", fault), {});
    return true;
  });
}

void flight_monitor::report(const context& where, size_t index, std::string_view state,
                            std::chrono::milliseconds gap) {
  const flight launch = flight_at(*where.board, index);
  if (launch.tag == 0)
    return;
  const std::string opening = fmt::format("{} {}", name_of_launch(where, launch), state);
  flight_report found;
  try {
    if (launch.needs.trail_bytes == 0)
      throw std::runtime_error("its body has no sites; add some, or build it with --add-waits");
    if (launch.area.blocks == 0)
      throw std::runtime_error("there was no room for its breadcrumbs; raise DEBUG_PRINT_BUFFER");
    const crumb_extent extent = extent_of(launch);
    const std::vector<u8> copies = where.board->read_crumbs(extent, gap);
    if (flight_at(*where.board, index).tag != launch.tag) // its trails may be another launch's
      throw std::runtime_error("it has since ended");
    std::unique_lock lock(places_mutex_);
    const std::vector<known_place>& places = places_.at(launch.needs.places - 1);
    lock.unlock();
    found = describe_flight(opening, {launch, places,
                                      [this](u64 id) { return session_.sites().words_of(id); },
                                      std::span(copies).last(extent.bytes),
                                      std::span(copies).first(copies.size() - extent.bytes)});
  } catch (const std::runtime_error& obstacle) {
    found.text = fmt::format("{}; {}\n", opening, obstacle.what());
  }
  session_.print_report(found);
}

std::string flight_monitor::name_of_launch(const context& where, const flight& launch) {
  const launch_label& label = launch.label;
  launch_origin origin{session_.kernel_name(label.kernel), label.number,
                       label.replay == not_replayed ? std::nullopt : std::optional(label.replay)};
  session_.launches().complete(origin);
  std::string name = fmt::format("{} (launch {}", origin.kernel, origin.number);
  if (origin.replay)
    name += fmt::format(", replay {} of graph {}", *origin.replay, origin.graph.value_or(0));
  if (origin.step)
    name += fmt::format(", step {}", *origin.step);
  if (where.device != 0)
    name += fmt::format(", device {}", where.device);
  if (const std::optional<int> rank = launcher_rank())
    name += fmt::format(", rank {}", *rank);
  return name + ")";
}

} // namespace debug_print::runtime

#include "process/flight_watch.h"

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

std::atomic<pid_t> watched_process{0}; // a forked child has no thread
std::atomic<bool> is_asked{false};

void on_signal(int /*signal*/) {
  const int error = errno;
  if (watched_process == getpid())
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

u32 flight_watch::add_places(std::vector<known_place> places) {
  const std::scoped_lock lock(places_mutex_);
  places_.push_back(std::move(places));
  return static_cast<u32>(places_.size());
}

void flight_watch::open(std::shared_ptr<flight_board> board, std::shared_ptr<ring_memory> ring,
                        int device) {
  const std::scoped_lock lock(mutex_);
  contexts_.push_back({std::move(board), std::move(ring), device});
  if (watched_process.exchange(getpid()) == getpid())
    return;
  const signals_blocked blocked;
  std::thread([this] { watch_forever(); }).detach();
}

void flight_watch::close(const ring_memory& ring) {
  const std::scoped_lock lock(mutex_);
  contexts_.remove_if([&](const context& c) { return c.ring.get() == &ring; });
}

void flight_watch::finish() {
  if (watched_process == getpid())
    look({});
}

void flight_watch::watch_forever() {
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

void flight_watch::look(seconds elapsed) {
  const std::scoped_lock lock(mutex_);
  const option_values& options = session_.options();
  const bool reports_all = is_asked.exchange(false);
  bool any_hangs = false;
  std::vector<inquiry> due;
  for (context& c : contexts_) {
    const u64 last_wait = machine::load(&c.ring->box().last_wait);
    const bool waits_for_output = std::exchange(c.last_wait, last_wait) != last_wait;
    for (size_t i = 0; i < max_launches; ++i) {
      followed& known = c.launches[i];
      const flight launch = flight_at(*c.board, i);
      if (launch.tag != known.launch.tag) {
        if (known.is_reported)
          warn(fmt::format("{} has ended after all, after {:.1f} s",
                           name_of_launch(c, known.launch), known.run_time.count()));
        known = {};
      } else if (known.launch.has_started != 0 && !waits_for_output) {
        known.run_time += elapsed;
      }
      known.launch = launch;
      const bool hangs = options.hang_seconds > 0 &&
                         known.run_time.count() >= options.hang_seconds &&
                         !std::exchange(known.is_reported, true);
      any_hangs = any_hangs || hangs;
      if (hangs || (reports_all && launch.tag != 0))
        due.push_back(inquire(c, i, launch,
                              launch.has_started == 0
                                  ? "waits for room on the GPU"
                                  : fmt::format("has run for {:.1f} s", known.run_time.count())));
    }
  }
  if (!due.empty())
    report_running(due, any_hangs && options.stops);
  else if (reports_all)
    warn("no kernel with sites is running");
}

void flight_watch::report_running(std::vector<inquiry>& due, bool stops) {
  std::this_thread::sleep_for(movement_window);
  for (inquiry& about : due) {
    about.seen.earlier = std::move(about.seen.crumbs);
    read_crumbs(about);
    // Its seats may then be another launch's.
    if (flight_at(*about.where->board, about.index).tag != about.seen.launch.tag) {
      about.seen.crumbs = std::exchange(about.seen.earlier, {});
      about.opening += ", and has since ended";
    }
    publish(about);
  }
  if (stops)
    session_.stop_program();
}

void flight_watch::report_fault(std::string_view fault, std::optional<int> device) {
  const std::scoped_lock lock(mutex_);
  // Its launches will never end.
  contexts_.remove_if([&](const context& c) {
    if (device.value_or(c.device) != c.device)
      return false;
    for (size_t i = 0; i < max_launches; ++i)
      if (const flight launch = flight_at(*c.board, i); launch.tag != 0)
        publish(
            inquire(c, i, launch, fmt::format("was running when the GPU failed with {}", fault)));
    return true;
  });
}

flight_watch::inquiry flight_watch::inquire(const context& where, size_t index,
                                            const flight& launch, std::string_view state) {
  std::unique_lock lock(places_mutex_);
  const std::vector<known_place>& places = places_.at(launch.needs.places - 1);
  lock.unlock();
  inquiry about{&where,
                index,
                fmt::format("{} {}", name_of_launch(where, launch), state),
                {launch, places, [this](u64 id) { return session_.sites().words_of(id); }}};
  if (launch.needs.seat_bytes == 0)
    about.obstacle = "its body has no sites; add some, or build it with --add-waits";
  else if (launch.room.blocks == 0)
    about.obstacle = "there was no room for its breadcrumbs; raise DEBUG_PRINT_BUFFER";
  read_crumbs(about);
  return about;
}

void flight_watch::read_crumbs(inquiry& about) {
  const flight& launch = about.seen.launch;
  try {
    if (about.obstacle.empty())
      about.seen.crumbs = about.where->board->read_crumbs(launch.needs.pool, extent_of(launch));
  } catch (const std::runtime_error& error) {
    about.obstacle = error.what();
  }
}

void flight_watch::publish(const inquiry& about) {
  session_.print_report(
      about.obstacle.empty()
          ? describe_flight(about.opening, about.seen)
          : flight_report{fmt::format("{}; {}\n", about.opening, about.obstacle), "", ""});
}

std::string flight_watch::name_of_launch(const context& where, const flight& launch) {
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

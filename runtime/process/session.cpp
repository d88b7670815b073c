#include "process/session.h"

#include "core/rank.h"
#include "core/text.h"
#include "core/threads.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace debug_print::runtime {

using namespace std::chrono_literals;
using steady = std::chrono::steady_clock;

namespace {

std::atomic<bool> turned_off{false};

std::optional<std::string> reason_to_be_off(const option_values& options) {
  const int rank = launcher_rank().value_or(0);
  if (!options.enabled)
    return "DEBUG_PRINT=0 turns everything off";
  if (!options.ranks.passes(static_cast<u64>(rank)))
    return fmt::format("DEBUG_PRINT_RANK leaves out this process, of rank {}", rank);
  return std::nullopt;
}

// Said at the start, since the program may not live to its exit.
void warn_of_trigger_gaps(const option_values& options) {
  if (options.trigger.active && !options.trigger.checks_unwritten)
    warn("DEBUG_PRINT_TRIGGER skips storage that may be unwritten (no initializer, shared tiles, "
         "outputs at init), so it may miss the first offender; add ,all to check that too");
  if (options.history_trigger.active)
    warn("under DEBUG_PRINT_LAST, DEBUG_PRINT_TRIGGER checks only the threads that dump; "
         "DEBUG_PRINT_BLOCK and DEBUG_PRINT_THREAD pick them");
  else if (options.stops && !options.trigger.active && options.hang_seconds == 0)
    warn("DEBUG_PRINT_STOP does nothing without a trigger; add one, such as "
         "DEBUG_PRINT_TRIGGER=nan, or set DEBUG_PRINT_HANG");
}

// A signal handler has called CUDA, and this thread would wait for itself.
void refuse_reentry() {
  if (dump_mutex::any_is_held_by_this_thread())
    throw std::runtime_error("a signal handler called CUDA in the middle of a dump");
}

// A lone record is printed in less time than it takes to sleep and be woken, or to wake another.
template <class Condition> bool holds_soon(const Condition& holds) {
  for (const steady::time_point start = steady::now(); !holds();)
    if (steady::now() - start > 30us)
      return false;
  return true;
}

} // namespace

session* session::get() {
  static session* const instance = []() -> session* {
    const inside_runtime inside;
    std::vector<std::string> complaints;
    option_values options = read_options(environ, complaints);
    for (const std::string& complaint : complaints)
      runtime::warn(complaint);
    // Also in a rank that is left out, which the signal would else end.
    if (options.enabled && options.signal != 0)
      answer_signal(options.signal);
    if (const std::optional<std::string> reason = reason_to_be_off(options)) {
      if (options.list_sites)
        runtime::warn(fmt::format("no sites are listed: {}", *reason));
      else if (options.enabled && !launcher_rank())
        runtime::warn("nothing is dumped: DEBUG_PRINT_RANK leaves out rank 0, and no launcher has "
                      "given this process another");
      turned_off = true;
      return nullptr;
    }
    warn_of_trigger_gaps(options);
    return new session(std::move(options));
  }();
  return instance;
}

bool session::is_off() { return turned_off.load(std::memory_order_relaxed); }

session::session(option_values options)
    : options_(std::move(options)), choices_(options_), sites_(options_),
      printer_(options_, sites_, watches_, [this] {
        for (source& s : sources_)
          s.mail.beat();
      }) {
  std::ignore = std::atexit([] { get()->finish(); });
  follow_forks();
}

void session::follow_forks() {
  // A signal handler may fork in the middle of a dump. Its child is left as it is.
  static thread_local bool interrupts_dump = false;
  const auto before = [] {
    interrupts_dump = dump_mutex::any_is_held_by_this_thread();
    if (interrupts_dump)
      return;
    get()->take_turn().release();
    get()->printer_.flush(); // or the child would print it again
    get()->sources_mutex_.lock();
    get()->sites_.lock();
  };
  const auto in_parent = [] {
    if (std::exchange(interrupts_dump, false))
      return;
    get()->sites_.unlock();
    get()->sources_mutex_.unlock();
    get()->mutex_.unlock();
  };
  // The child has no drain thread, and the rings are the parent's.
  const auto in_child = [] {
    if (std::exchange(interrupts_dump, false))
      return;
    session& self = *get();
    std::ignore = new std::list<source>(std::exchange(self.sources_, {}));
    self.draining_ = false;
    self.is_drain_awake_ = false;
    self.waiting_ = 0;
    self.skipped_in_handlers_ = 0;
    self.sites_.forget_counts();
    self.printer_.continue_in_child();
    self.sites_.unlock();
    self.sources_mutex_.unlock();
    self.mutex_.unlock();
  };
  pthread_atfork(before, in_parent, in_child);
}

std::unique_lock<dump_mutex> session::take_turn() {
  refuse_reentry();
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (lock)
    return lock;
  ++waiting_;
  if (!holds_soon([&] { return lock.try_lock(); }))
    lock.lock();
  --waiting_;
  return lock;
}

void session::change_options(const option_book::choice& chosen) {
  const option_values& options = chosen.second;
  const auto turn = take_turn();
  pump();
  printer_.flush();
  const option_values& before = choices_.current();
  sites_.change_options([&] { options_ = options; });
  printer_.follow_options(before);
  for (source& s : sources_)
    s.mail.follow(options);
  choices_.choose(chosen);
}

void session::print_now(record r) {
  const auto turn = take_turn();
  pump();
  printer_.print(r, no_form);
  printer_.flush();
}

void session::skip_in_handler(const host_request& request) {
  if (skipped_in_handlers_++ != 0)
    return;
  const std::string_view site(request.texts[site_text].data, request.texts[site_text].size);
  const size_t name_end = site.find('\0');
  constexpr const char* reason = ") is not dumped: its signal handler interrupted malloc, CUDA or "
                                 "another dump; such dumps are counted";
  warn_in_signal_handler({site.substr(0, name_end), " (", base_name(site.substr(name_end + 1)), ":",
                          fmt::format_int(request.header.line).c_str(), reason});
}

void session::warn(std::string_view message) {
  printer_.store_loss(message);
  printer_.flush();
  runtime::warn(message);
}

void session::open_ring(std::shared_ptr<ring_memory> memory, int device,
                        std::function<void()> on_question) {
  const auto turn = take_turn();
  printer_.flush(); // its threads walk the list
  const std::scoped_lock lock(sources_mutex_);
  sources_.emplace_back(std::move(memory), device, options_, static_cast<recipient&>(*this))
      .on_question = std::move(on_question);
  if (std::exchange(draining_, true))
    return;
  const signals_blocked blocked;
  std::thread([this] { drain_forever(); }).detach();
}

void session::close_ring(const ring_memory& memory) {
  const guest_scope guest;
  const auto turn = take_turn();
  const auto found = std::ranges::find(sources_, &memory, [](source& s) { return s.memory.get(); });
  found->mail.close_launches();
  sites_.add_trigger_counts(trigger_notes_in(memory.box()));
  printer_.flush();
  const std::scoped_lock lock(sources_mutex_);
  sources_.erase(found);
}

bool session::pump() {
  bool any = false;
  for (source& s : sources_) {
    if (const u64 question = machine::load(&s.memory->box().asked.number);
        std::exchange(s.seen_question, question) != question) {
      s.on_question();
      any = true;
    }
    any = s.mail.pump() || any;
    printer_.flush();
    if (s.printed_to != s.mail.position())
      progress_ += s.mail.position() - s.printed_to.exchange(s.mail.position());
  }
  return any;
}

void session::drain_forever() {
  pthread_setname_np(pthread_self(), "debug_print");
  const guest_scope defaults;
  constexpr auto shortest_nap = 20us;
  constexpr auto longest_nap = 16000us;
  std::chrono::microseconds nap = shortest_nap;
  // For this long after a record it does not sleep, so that the next is printed before its launch ends.
  constexpr auto stays_awake = 100us;
  steady::time_point quiet_since = steady::now();
  steady::time_point last_busy = quiet_since;
  for (u64 seen = 0;;) {
    bool busy = false;
    try {
      std::unique_lock lock(mutex_, std::defer_lock);
      if (!holds_soon([&] { return waiting_ == 0 && lock.try_lock(); })) {
        std::this_thread::sleep_for(shortest_nap);
        lock.lock();
      }
      // While this thread slept, those that wait for the GPU may have done all its work.
      busy = pump() || progress_ != seen;
      seen = progress_;
      // A fault that the program never asks about may have left records behind a hole.
      if (!busy && steady::now() - quiet_since > 1s) {
        for (source& s : sources_)
          s.mail.salvage(u64{4} << 20);
        quiet_since = steady::now();
      }
    } catch (const std::exception& error) {
      warn_once(fmt::format("records were lost: {}", error.what()));
    }
    // Naps stay short while records are likely to follow, and then grow so that idling is cheap.
    nap = busy ? shortest_nap : std::min(nap + (nap < 2ms ? nap : 500us), longest_nap);
    if (busy)
      quiet_since = last_busy = steady::now();
    if (!busy && steady::now() - last_busy < stays_awake) {
      nap = shortest_nap;
      std::this_thread::yield();
    } else if (!busy) {
      is_drain_awake_ = false;
      std::this_thread::sleep_for(nap);
      is_drain_awake_ = true;
    }
  }
}

bool session::has_printed_finished_launches() {
  const std::scoped_lock lock(sources_mutex_);
  return std::ranges::all_of(sources_, [](const source& s) {
    return s.printed_to >= s.memory->horizon() &&
           s.seen_alarm == machine::load(&s.memory->box().unseen_launch);
  });
}

void session::catch_up() {
  refuse_reentry();
  const auto is_done = [&] { return has_printed_finished_launches(); };
  if (is_done() || (is_drain_awake_ && holds_soon(is_done)))
    return;
  const guest_scope guest;
  const auto turn = take_turn();
  for (source& s : sources_) {
    s.seen_alarm = machine::load(&s.memory->box().unseen_launch);
    const u64 horizon = s.memory->horizon();
    steady::time_point last_read = steady::now();
    while (s.mail.position() < horizon) {
      // A kernel on another stream may be halfway through a chunk ahead of ours.
      if (s.mail.read()) {
        last_read = steady::now();
      } else if (steady::now() - last_read > 20ms) {
        s.mail.salvage(horizon - s.mail.position());
        break;
      }
    }
  }
  pump();
}

void session::print_remains(std::string_view fault, std::optional<int> device) {
  const guest_scope guest;
  auto turn = take_turn();
  for (source& s : sources_)
    s.mail.close_launches(device.value_or(s.mail.device()) == s.mail.device() ? fault : "");
  printer_.flush();
  if (fault.empty())
    return;
  printer_.release_history();
  turn.unlock();
  flights_.report_fault(fault, device);
}

void session::print_report(const flight_report& report) {
  const auto turn = take_turn();
  pump();
  for (source& s : sources_)
    s.mail.release_held();
  printer_.print_report(report);
}

void session::stop_program() {
  const auto turn = take_turn();
  printer_.stop_program();
}

void session::finish() {
  const entrance from;
  if (from.is_unsafe()) {
    warn_in_signal_handler({"a signal handler called exit in the middle of malloc or of a dump; "
                            "the last records and the closing messages may be missing"});
    return;
  }
  const guest_scope defaults;
  flights_.finish();
  print_remains();
  const auto turn = take_turn();
  if (const u64 skipped = skipped_in_handlers_.exchange(0); skipped != 0)
    warn(fmt::format("skipped {} in signal handlers", counted(skipped, "dump")));
  printer_.finish();
  if (const std::optional<std::string> line = choices_.complaint())
    runtime::warn(*line);
  for (const source& s : sources_)
    sites_.add_trigger_counts(trigger_notes_in(s.memory->box()));
  for (const std::string& line : sites_.closing_report())
    runtime::warn(line);
}

u32 session::kernel_number(const std::string& name) {
  const std::scoped_lock lock(kernels_mutex_);
  const auto number = static_cast<u32>(std::ranges::find(kernels_, name) - kernels_.begin());
  if (number == kernels_.size())
    kernels_.push_back(name);
  return number;
}

std::string session::kernel_name(u32 kernel) {
  const std::scoped_lock lock(kernels_mutex_);
  return kernels_.at(kernel);
}

} // namespace debug_print::runtime

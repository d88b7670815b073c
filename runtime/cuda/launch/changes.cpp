#include "cuda/launch/changes.h"

#include "cuda/driver/captures.h"
#include "cuda/launch/kernels.h"

namespace debug_print::runtime::cuda {
namespace {

std::mutex changing;
std::atomic<bool> devices_are_behind{false};
std::atomic<const option_values*> options_of_partial_graph{
    nullptr}; // the latest that left dumps out

void warn_of_partial_graph(const option_values& now) {
  const option_values* then = options_of_partial_graph;
  if (then != nullptr && now.enabled && (!then->enabled || then->names != now.names))
    warn_once("a graph holds only the dumps that DEBUG_PRINT and DEBUG_PRINT_NAME allowed at its "
              "capture, so its replays may now print too little; capture it again, or keep a "
              "warm-up quiet with DEBUG_PRINT_STEP");
}

void apply(session& s, bool in_capture, const std::function<void()>& change) {
  if (in_capture || capture_guard().any()) {
    s.catch_up();
    change();
    devices_are_behind = true;
    return;
  }
  std::set<const device_channel*> still_busy;
  for (const std::shared_ptr<device_channel>& channel : device_channel::all())
    if (!channel->wait_patiently(std::nullopt, "to change the options or the step"))
      still_busy.insert(channel.get());
  change();
  devices_are_behind = false;
  for (const std::shared_ptr<device_channel>& channel : device_channel::all())
    channel->follow_options(!still_busy.contains(channel.get()));
}

} // namespace

void change_options(session& s, const option_changes& changes, bool in_capture) {
  const std::scoped_lock lock(changing);
  const option_values& before = s.options();
  const option_book::choice& chosen = s.choices().after(changes);
  const option_values& after = chosen.second;
  if (&after == &before)
    return;
  if ((after.buffer_bytes != before.buffer_bytes ||
       after.drop_when_full != before.drop_when_full) &&
      !device_channel::all().empty())
    throw std::invalid_argument("DEBUG_PRINT_BUFFER and DEBUG_PRINT_OVERFLOW cannot change after "
                                "the first dump on a GPU");
  if (after.hang_seconds != before.hang_seconds || after.signal != before.signal ||
      after.crumbs_on_host != before.crumbs_on_host || after.last != before.last)
    throw std::invalid_argument("DEBUG_PRINT_HANG, DEBUG_PRINT_SIGNAL, DEBUG_PRINT_CRUMBS and "
                                "DEBUG_PRINT_LAST can be set only in the environment");
  const bool has_other_bound =
      after.trigger.active != before.trigger.active || after.trigger.bound != before.trigger.bound;
  if (has_other_bound && before.trigger.active && s.launches().has_graphs())
    warn_once("DEBUG_PRINT_TRIGGER has changed: until a kernel of its file is launched or captured "
              "again, a kernel in an earlier graph shows no scalar that the old trigger lets pass");
  warn_of_partial_graph(after);
  apply(s, in_capture, [&] {
    s.change_options(chosen);
    // Each knows whether the names rule it out, and its module holds the trigger's bound.
    if (after.names != before.names || has_other_bound)
      forget_kernels();
  });
}

void change_step(session& s, std::optional<u32> step, bool in_capture) {
  const std::scoped_lock lock(changing);
  const auto change = [&] {
    s.choices().set_step(step);
    s.launches().set_step(step);
  };
  // Nothing but the time of its arrival tells the step of a replay's record.
  if (s.launches().has_graphs() || s.choices().state_at(step) != s.choices().state())
    apply(s, in_capture, change);
  else
    change();
}

void note_end_of_capture(session& s) {
  if (const option_values& options = s.options(); !options.enabled || !options.names.empty())
    options_of_partial_graph = &options;
  finish_changes(s);
}

void finish_changes(session& s) {
  if (!devices_are_behind)
    return;
  const std::scoped_lock lock(changing);
  apply(s, false, [] {});
}

bool has_unfinished_changes() { return devices_are_behind; }

void wait_for_dumps(session& s) {
  for (const std::shared_ptr<device_channel>& channel : device_channel::all())
    channel->wait_patiently(std::nullopt, "for the records");
  s.catch_up();
}

} // namespace debug_print::runtime::cuda

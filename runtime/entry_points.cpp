// The functions that injected code calls.
#include "channel/decode.h"
#include "channel/unpack.h"
#include "cuda/intercept/hooks.h"
#include "cuda/launch/changes.h"
#include "cuda/queued_dump.h"
#include "process/derived_request.h"
#include "process/host_memory.h"
#include "process/session.h"
#include "watch/heap.h"

#include <atomic>

namespace debug_print::runtime {
namespace {

text_views texts_of(const host_request& request) {
  text_views texts;
  for (size_t i = 0; i < texts.size(); ++i)
    texts[i] = {request.texts[i].data, request.texts[i].size};
  return texts;
}

std::string label_of(const host_request& request) {
  const record r = describe(request.header, request.axes, texts_of(request));
  return r.file.empty() ? r.name : fmt::format("{} ({}:{})", r.name, base_name(r.file), r.line);
}

u32 host_thread_number() {
  static std::atomic<u32> threads;
  thread_local const u32 number = ++threads;
  return number;
}

// Checked before the pass is counted, so that records with other titles do not use up the limit.
bool is_wanted(session& s, const host_request& request) {
  if (const std::optional<bool> known = s.sites().is_wanted(request.header.site);
      known && (*known || !request.names_itself))
    return *known;
  return s.sites().is_wanted(describe(request.header, request.axes, texts_of(request)));
}

void dump(session& s, host_request& request, const entrance& from, bool is_swept = false) {
  record_header& header = request.header;
  const activity state = s.choices().state();
  if (state == activity::disabled || !is_wanted(s, request)) {
    s.sites().mark_reached(header.site);
    return;
  }
  if ((header.flags & has_address) != 0)
    header.space = memory_space::host;
  std::optional<cuda::queued_dump> on_device =
      from.interrupts_cuda() ? std::nullopt : cuda::queued_dump::plan(request);
  const bool is_captured = on_device && on_device->is_captured();
  if (on_device && !is_captured)
    cuda::finish_changes(s); // the end of a capture may have gone unseen
  if (state == activity::between_steps && !is_captured) {
    s.sites().mark_reached(header.site);
    return;
  }
  // A capture is not a pass that prints; each replay is a launch with a limit of its own.
  // Under a trigger, every pass is checked. A wildcard's site comes here only with offenders.
  const trigger_rule own_trigger = s.watches().trigger_of(watch_in(header));
  const trigger_rule& trigger = own_trigger.active ? own_trigger : s.options().trigger;
  const bool is_limited = !request.is_unlimited && (!trigger.active || is_swept) && !is_captured;
  const std::optional<u32> pass = s.sites().admit_host_pass(request, is_limited);
  if (!pass)
    return;
  header.pass = *pass;
  host_thread_in(header) = host_thread_number();
  const std::optional<u32> step = s.choices().step();
  step_after_in(header) = step ? *step + 1 : 0;
  if (on_device && on_device->enqueue(s, request, own_trigger))
    return;

  const selection needed = s.options().needed_elements(trigger.active);
  element_counts counts = select_elements(header, request.axes, needed, max_solo_scan);
  if (trigger.active) {
    trigger_counts seen;
    const std::optional<u64> offender = find_host_offender(request, counts, trigger, seen);
    s.sites().add_trigger_counts(seen);
    if (!offender)
      return;
    counts = focus_on(header, request.axes, *offender, s.options().edge);
  }
  record r = describe(header, request.axes, texts_of(request));
  if (r.has_elements) {
    std::optional<std::vector<u8>> bytes = read_host_elements(request, counts);
    r.has_elements = bytes.has_value();
    if (bytes) {
      r.elements = shared_bytes::from(std::move(*bytes));
      if (counts.kept < counts.selected)
        r.grid_summary = summarize_host_elements(request);
    } else if (const derived_request* derived = derived_request::behind(request);
               derived != nullptr && derived->lacks_scales) {
      r.status = view_status::unread_scales;
    } else if (from.interrupts_cuda()) { // it may be device memory
      s.skip_in_handler(request);
      return;
    } else {
      r.status = view_status::not_allocated;
      add_remark(r, cuda::queued_dump::remark_on_stray(header.address));
    }
  }
  unpack(r);
  if (r.has_elements)
    note_offender(r, header);
  if (r.status == view_status::null || r.status == view_status::not_allocated)
    r.space = memory_space::none;
  s.print_now(std::move(r));
}

// Returns the site's floor; see sweep_state.
const u64* sweep(session& s, host_request& request, const entrance& from, bool allows_infinity) {
  trigger_rule trigger = s.options().trigger;
  if (allows_infinity)
    trigger.bound = trigger_rule{}.bound;
  bool is_due = !trigger.active;
  if (trigger.active) {
    host_request probe = request;
    const element_counts counts =
        select_elements(probe.header, probe.axes, s.options().needed_elements(), max_solo_scan);
    trigger_counts seen{.skips_runtime = true};
    is_due = find_host_offender(probe, counts, trigger, seen).has_value();
    s.sites().add_trigger_counts(seen);
    s.sites().mark_reached(request.header.site);
  } else {
    request.texts[layout_schema] = request.texts[layout_values] = {};
  }
  if (is_due)
    dump(s, request, from, true);
  return s.sites().set_floor(request.header.site, trigger.active ? trigger.bound + 1 : 0);
}

// Runs `work` on the session, unless debug_print is off or this thread is inside it.
template <class Work> void enter(host_request& request, const Work& work) {
  if (session::is_off())
    return;
  const entrance from;
  if (from.is_our_own_doing())
    return;
  const guest_scope guest;
  try {
    if (session* s = session::get(); s != nullptr && from.is_unsafe())
      s->skip_in_handler(request);
    else if (s != nullptr)
      work(*s, from);
  } catch (const std::bad_alloc&) {
    warn(fmt::format("could not dump {}: there is no memory for a copy; take a part of it with "
                     "DEBUG_PRINT_SLICE",
                     label_of(request)));
  } catch (const std::exception& error) {
    warn(fmt::format("could not dump {}: {}", label_of(request), error.what()));
  }
}

} // namespace
} // namespace debug_print::runtime

using namespace debug_print::runtime; // NOLINT(google-build-using-namespace)

void debug_print_dump_v1(host_request* request) noexcept {
  enter(*request, [&](session& s, const entrance& from) {
    with_wide_items(*request, [&](host_request& wide) { dump(s, wide, from); });
  });
}

void debug_print_sweep_v1(host_request* request, bool allows_infinity,
                          sweep_state* state) noexcept {
  const u64* floor = session::is_off() ? &above_all_magnitudes : &sweep_state::lowest;
  enter(*request, [&](session& s, const entrance& from) {
    floor = sweep(s, *request, from, allows_infinity);
  });
  std::atomic_ref(state->floor).store(floor, std::memory_order_release);
}

void debug_print_register_v1(const module_facts* facts) noexcept {
  const guest_scope guest;
  session* s = session::get();
  if (s == nullptr)
    return;
  for (const known_site& known : std::span(facts->sites, facts->site_count))
    s->sites().add(known);
  if (facts->has_host_sites)
    listen_to_allocator();
  cuda::module_was_loaded(*facts);
}

// What the runtime knows of a variable in host code between its dumps: whether its values have
// changed, whether its storage is still there, and what it last held.
#include "process/derived_request.h"
#include "process/host_memory.h"
#include "process/session.h"
#include "watch/heap.h"
#include "watch/held_values.h"

#include <fmt/format.h>

namespace debug_print::runtime {
namespace {

u64 elements_address(const host_request& request) {
  return (request.header.flags & has_address) != 0 && !request.is_object ? request.header.address
                                                                         : 0;
}

void dump_unread(host_request request, view_status why) {
  request.header.status = why;
  request.is_object = true;
  const forwarded_call forwarded;
  debug_print_dump_v1(&request);
}

class variable_history {
public:
  variable_history(session& s, const watch_facts& facts) : session_(s), facts_(facts) {
    object_.follow(reinterpret_cast<u64>(facts.object));
  }

  bool object_is_freed() const { return object_.is_freed(); }

  // Returns whether the caller is to dump the variable now, or the answer to look::is_lost.
  bool on(look event, const host_request& request) {
    const std::scoped_lock lock(mutex_);
    follow_scales(request);
    if (event == look::is_lost)
      return is_lost(request);
    if (event == look::reassigned || (event == look::used && !facts_.borrows))
      revive(request);
    else if (event == look::used && gone_ == gone::until_used)
      gone_ = gone::no;
    notice_new_address(request);
    switch (event) {
    case look::start:
      // The `init` record has just been counted.
      remember(request, session_.sites().has_room(request.header.site, moment::init, 0, 0));
      return false;
    case look::write:
      remember(request, session_.sites().has_room(request.header.site, moment::write,
                                                  request.header.step, 1));
      return !is_lost(request) && is_within_block(request);
    case look::exit:
    case look::exit_if_changed:
      return leave(request, event == look::exit_if_changed);
    case look::used:
    case look::reassigned:
      return false;
    default:
      return release(event, request);
    }
  }

  // The variable's `when` does not hold at the release that comes next.
  void decline() {
    const std::scoped_lock lock(mutex_);
    is_declined_ = is_answered_ = true;
  }

private:
  enum class gone : u8 { no, until_used, until_reassigned };

  bool is_lost(const host_request& request) const {
    const u64 address = elements_address(request);
    return gone_ != gone::no || object_.is_freed() || scales_.is_freed() ||
           (address == 0 ? elements_.is_freed() : elements_.is_freed_with(address));
  }

  void follow_scales(const host_request& request) {
    const derived_request* derived = derived_request::behind(request);
    const u64 address =
        derived != nullptr && derived->scales ? elements_address(*derived->scales) : 0;
    if (address != 0 && address != std::exchange(scales_address_, address))
      scales_.follow(address);
  }

  void revive(const host_request& request) {
    if (object_.is_freed() || !(is_lost(request) || is_reallocated(request)))
      return;
    gone_ = gone::no;
    held_.reset();
    move_to(request);
  }

  void notice_new_address(const host_request& request) {
    const u64 address = elements_address(request);
    if (address == 0 || address == address_ || elements_.is_freed_with(address))
      return;
    if (facts_.borrows && address_ != 0 && (gone_ != gone::no || elements_.is_freed())) {
      gone_ = gone::no;
      held_.reset();
    }
    move_to(request);
  }

  void move_to(const host_request& request) {
    const u64 address = elements_address(request);
    device_buffer_ = facts_.borrows ? device_buffer_of(request) : 0;
    block_bytes_ = facts_.borrows ? elements_.bytes_of_successor(address) : std::nullopt;
    address_ = address;
    if (facts_.follows_elements)
      elements_.follow(address);
  }

  // A pointer keeps its extents, but may have been given a smaller block.
  bool block_is_short(const host_request& request) const {
    return block_bytes_ && reach_of(stored_part(request).layout).end > *block_bytes_;
  }

  bool is_within_block(const host_request& request) const {
    if (!block_is_short(request))
      return true;
    dump_unread(request, view_status::beyond_allocation);
    return false;
  }

  // Past a site's limit, nothing is compared.
  void remember(const host_request& request, bool is_shown) {
    if (facts_.exit != exit_record::if_changed || is_lost(request))
      return;
    const std::optional<held_values> now =
        is_shown && !block_is_short(request) ? held_values::copy(request) : std::nullopt;
    is_unchecked_ = is_shown && !now && request.header.status == view_status::ok;
    shown_fingerprint_ = now ? std::optional(now->fingerprint()) : std::nullopt;
  }

  bool release(look event, const host_request& request) {
    const bool is_declined = std::exchange(is_declined_, false);
    if (is_lost(request))
      return false;
    if (event != look::moved && event != look::replaced &&
        !std::exchange(facts_.follows_elements, true))
      elements_.follow(address_);
    const bool is_wanted =
        !is_declined && (facts_.exit == exit_record::always || shown_fingerprint_);
    const bool may_print =
        is_wanted && session_.sites().has_room(request.header.site, moment::exit, 0, 1);
    held_ = may_print && !block_is_short(request) ? held_values::copy(request) : std::nullopt;
    if (event == look::freed)
      gone_ = gone::until_reassigned;
    else if (event == look::moved || event == look::replaced ||
             (event == look::likely_freed && !held_ && is_on_device(request)))
      gone_ = gone::until_used;
    // What cannot be held is dumped while it is there, if there is a sign that it will not stay.
    const bool dumps_now = !held_ && may_print && facts_.exit == exit_record::always &&
                           event != look::maybe_freed && event != look::replaced;
    is_answered_ = is_answered_ || dumps_now;
    return dumps_now && is_within_block(request);
  }

  // An unseen callee has freed the device memory, and CUDA has handed its address out again.
  bool is_reallocated(const host_request& request) const {
    const u64 now = device_buffer_ != 0 ? device_buffer_of(request) : 0;
    return now != 0 && now != device_buffer_;
  }

  bool leave(const host_request& request, bool compares) {
    const bool is_there = !is_lost(request) && !is_reallocated(request) &&
                          (!(held_ || is_answered_) || is_allocated(request));
    if (is_there && !compares)
      return is_within_block(request);
    if (is_there)
      held_ = shown_fingerprint_ && !block_is_short(request) ? held_values::copy(request)
                                                             : std::nullopt;
    if (compares && (!held_ || held_->fingerprint() == shown_fingerprint_)) {
      // It counts as a pass, so that `exit` records have the numbers of their `init` records.
      session_.sites().admit_host_pass(request, false);
      if (is_unchecked_)
        session_.sites().note_unchecked_exit(request.header.site);
      return false;
    }
    if (is_there)
      return true;
    if (held_)
      held_->dump();
    else if (!is_answered_) // past the limit, this only counts the record
      dump_unread(request, view_status::not_allocated);
    return false;
  }

  session& session_;
  watch_facts facts_;
  std::mutex mutex_; // lambdas on other threads may write or free the variable
  followed_address object_;
  followed_address elements_;
  followed_address scales_;
  u64 scales_address_ = 0;
  u64 address_ = 0; // of the elements, when last seen
  u64 device_buffer_ = 0;
  std::optional<u64> block_bytes_;
  gone gone_ = gone::no;
  std::optional<held_values> held_; // from ahead of the last statement that may have released it
  std::optional<u64> shown_fingerprint_;
  bool is_unchecked_ = false; // it was shown, and could not be fingerprinted
  bool is_declined_ = false;
  bool is_answered_ = false; // an early `exit` was dumped, or was not wanted
};

template <class Result, class Work> Result as_guest(Result otherwise, const Work& work) noexcept {
  const guest_scope guest;
  try {
    return work();
  } catch (const std::exception& error) {
    warn(fmt::format("a record may be missing: {}", error.what()));
    return otherwise;
  }
}

} // namespace
} // namespace debug_print::runtime

struct debug_print::detail::kept_watch : runtime::variable_history {
  using variable_history::variable_history;
};

using namespace debug_print::runtime; // NOLINT(google-build-using-namespace)

kept_watch* debug_print_keep_v1(const watch_facts* facts) noexcept {
  if (session::is_off())
    return nullptr;
  // With no watch, the variable's dumps come to the runtime one by one, and are dealt with there.
  if (const entrance from; from.is_our_own_doing() || from.is_unsafe())
    return nullptr;
  return as_guest<kept_watch*>(nullptr, [&] {
    session* const s = session::get();
    return s != nullptr ? std::make_unique<kept_watch>(*s, *facts).release() : nullptr;
  });
}

bool debug_print_object_is_freed_v1(const kept_watch* watch) noexcept {
  return watch->object_is_freed();
}

bool debug_print_look_v1(kept_watch* watch, look event, const host_request* request) noexcept {
  return as_guest(false, [&] {
    return with_wide_items(*request,
                           [&](const host_request& wide) { return watch->on(event, wide); });
  });
}

void debug_print_decline_v1(kept_watch* watch) noexcept { watch->decline(); }

void debug_print_drop_v1(kept_watch* watch) noexcept {
  const guest_scope guest;
  delete watch;
}

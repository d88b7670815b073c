// An annotated variable, and the moments at which it is dumped.
#ifndef DEBUG_PRINT_DETAIL_WATCH_WATCH_H
#define DEBUG_PRINT_DETAIL_WATCH_WATCH_H

#include "../inject/dump.h"
#include "idle_watch.h"
#include "last_bits.h"
#include "stage.h"

namespace debug_print::detail {

// When a variable is dumped at the end of its scope.
enum class at_exit : u8 {
  always,
  if_written,         // the scope may assign to it, or to what it points to
  if_written_through, // the scope hands its value on, which matters unless it is a plain value
  unless_synced,      // shared memory whose only barriers may turn out not to be block-wide
  if_changed,         // no write is in sight, so the values are compared with those last shown
  never,              // the runtime only has to know when the scope ends
};

DEBUG_PRINT_FN constexpr bool is_off() {
#ifdef __CUDA_ARCH__
  return at_compile_time() || this_channel() == nullptr;
#else
  return false;
#endif
}

// A type with nothing to destroy cannot own its elements.
#if defined(__clang__) && !defined(__NVCC__)
template <class T> inline constexpr bool has_no_destructor = __is_trivially_destructible(T);
#else
template <class T> inline constexpr bool has_no_destructor = __has_trivial_destructor(T);
#endif
template <class T>
inline constexpr bool owns_nothing = has_no_destructor<conditional<is_pointer<T>, int, bare<T>>>;

// Whether a statement that looks as if it releases a variable of this declared type does so.
template <class T> inline constexpr bool can_be_freed = is_pointer<T> || has_traits<T>;
template <class T> inline constexpr bool can_dangle = can_be_freed<T> && owns_nothing<T>;
template <class T>
inline constexpr bool is_emptied_by_move =
    !is_const<remove_reference<T>> &&
    !__is_trivially_copyable(conditional<is_pointer<T>, int, bare<T>>);
template <class T> inline constexpr bool is_emptied_by_forward = is_emptied_by_move<T>;
template <class T> inline constexpr bool is_emptied_by_forward<T&> = false;

// An option: the variable is a local reference, perhaps to an element of a container.
struct refers {};
// An option: asynchronous copies write the variable, and no barrier holds those back.
struct filled_by_copies {};

template <class Watch>
DEBUG_PRINT_SITE_FN bool show_at(const Watch& watch, moment when, u32 line, u32 step) {
  return watch.show(watch.request_for(when, line, step));
}

// A literal type, so that it can live in a constexpr function.
template <class T, class Options, bool Initialized> struct watched : watch_base {
  static constexpr bool keeps_pointer = Initialized && is_pointer<T> && is_element<T>;
  static constexpr bool is_view = !shows_itself<T, Options>;
  static constexpr bool is_immutable =
      is_pointer<T> && is_view ? is_const<pointee_of<T>> : is_const<T> && !is_view;
  static constexpr bool is_local = has_option<Options, local>;
  static constexpr bool borrows = is_view && owns_nothing<T>;
  // With [[debug_print]] on a function, a parameter that cannot be printed is passed over.
  static constexpr bool is_active = is_printable<T, Options>;
  static constexpr bool is_ungrouped = gather_for<T, Options>() == gather_scope::none;
  static constexpr bool has_fields = is_active && has_tensor_fields<T, Options>();

  site where;
  Options options;
  T* object;
  conditional<keeps_pointer, pointee_of<T>*, none> first; // dumped in its place, unless null
  bool is_freed = false;
  bool is_released = false; // as far as is known without the runtime
  bool has_left = false;
  bool has_synced = false;
  bool leaves_views = false; // see request
  bool may_miss_writes = false;
  bool has_shown = false;
  bool block_is_out = is_off(); // none of the block's threads will dump at a barrier
#ifdef __CUDA_ARCH__
  last_bits<T, Initialized && is_local && is_active && !is_view> shown = {};
#else
  kept_watch* kept = nullptr;
#endif

  DEBUG_PRINT_FN request request_for(moment when, u32 line, u32 step) const {
    return with_unwritten<T, Options>(
        {where, when, line, step, record_kind::tensor, 0, 0, !Initialized,
         may_miss_writes ? u16{is_uncompared} : u16{0},
         leaves_views && (when == moment::init || when == moment::exit)});
  }

  // False if this thread will not dump here again.
  DEBUG_PRINT_FN constexpr bool show([[maybe_unused]] moment when, [[maybe_unused]] u32 line,
                                     [[maybe_unused]] u32 step) const {
    if constexpr (is_active) {
      return !at_compile_time() && show_at(*this, when, line, step);
    } else {
      return false;
    }
  }

  DEBUG_PRINT_FN bool show(const request& r) const {
    if constexpr (keeps_pointer && is_view)
      return dump_object(r, options, first != nullptr ? first : *object);
    else
      return dump_object(r, options, *object);
  }

  DEBUG_PRINT_FN constexpr void init() {
    has_shown = true;
    show(moment::init, where.line, 0);
  }

  DEBUG_PRINT_FN constexpr void write(u32 line, u32 step) {
    has_shown = true;
    if (!is_freed && !is_released && look_at(look::write, moment::write, line, step))
      show(moment::write, line, step);
#ifdef __CUDA_ARCH__
    shown.refresh(*object);
#else
    // The write went to a later buffer, and the one that is shown has gone.
    else if constexpr (keeps_pointer && is_view && is_active) {
      if (!at_compile_time() && first != nullptr && *object != nullptr && *object != first &&
          is_wanted_now() && (is_freed || is_released || look_at(look::is_lost)))
        dump_from_host(request_for(moment::write, line, step), options,
                       natural_view(nothing{view_status::not_allocated}), true);
    }
#endif
  }

  // After a statement that only hands the variable's value on.
  DEBUG_PRINT_FN constexpr void write_through([[maybe_unused]] u32 line,
                                              [[maybe_unused]] u32 step) {
    if constexpr (exits<at_exit::if_written_through>())
      write(line, step);
  }

  // After a condition, whose result it passes on.
  template <bool Through>
  DEBUG_PRINT_FN constexpr bool write_in_head(u32 line, u32 step, bool result) {
    if constexpr (!Through || exits<at_exit::if_written_through>())
      write(line, step);
    return result;
  }

  template <at_exit Rule> DEBUG_PRINT_FN static constexpr exit_record record_at() {
    if (Rule == at_exit::always || Rule == at_exit::unless_synced)
      return exit_record::always;
    if (Rule == at_exit::never || is_immutable)
      return exit_record::never;
    const bool is_plain_value = !is_view && !is_fixed_array<T> && !has_traits<T>;
    return Rule == at_exit::if_changed || (Rule == at_exit::if_written_through && is_plain_value)
               ? exit_record::if_changed
               : exit_record::always;
  }

  template <at_exit Rule> DEBUG_PRINT_FN static constexpr bool exits() {
    return record_at<Rule>() == exit_record::always;
  }

  // Ahead of the first dump. `Escapes` says that other code may know the variable's own address.
  template <at_exit Rule, bool Escapes> DEBUG_PRINT_FN constexpr void mind_unseen_writes() {
    if constexpr (is_active && !is_immutable && !exits<Rule>()) {
      constexpr bool may_change = is_view ? may_be_output<T, Options>() : Escapes;
#ifdef __CUDA_ARCH__
      constexpr bool can_compare = is_compared<T, Initialized && is_local && !is_view>();
      open<Rule>(); // there may be no guard to do so
#else
      constexpr bool can_compare = !is_dynamic<T>;
#endif
      may_miss_writes =
          (has_fields && !leaves_views) ||
          (may_change && !(can_compare && record_at<Rule>() == exit_record::if_changed));
    }
  }

  // `line` is that of a statement after which the values would be gone.
  template <at_exit Rule> DEBUG_PRINT_FN constexpr void leave(u32 line = 0) {
    line = line != 0 ? line : where.line;
    if constexpr (exits<Rule>()) {
      if (!has_left && !is_released && !(Rule == at_exit::unless_synced && has_synced) &&
          look_at(look::exit, moment::exit, line))
        show(moment::exit, line, 0);
      has_left = true;
    }
    if constexpr (record_at<Rule>() == exit_record::if_changed) {
      // What cannot be compared, and has had no record to say so, is shown instead.
      const bool is_in_doubt = may_miss_writes && !has_shown && !is_freed && !is_released;
      may_miss_writes = false;
      if (!has_left && (has_changed(line) || is_in_doubt))
        show(moment::exit, line, 0);
      has_left = true;
    }
  }

  DEBUG_PRINT_FN constexpr void forget() { is_freed = true; }

  // Ahead of a statement that may take the values away, where that may not be the end of them. The
  // runtime holds a copy until the scope ends. Without it, `exit` is dumped here.
  template <at_exit Rule, look Event> DEBUG_PRINT_FN constexpr void release(u32 line) {
    if (at_compile_time() || has_left)
      return;
#ifndef __CUDA_ARCH__
    keep<Rule>();
    if (kept != nullptr) {
      if (has_option<Options, when_tag> && !look_at(look::is_lost) && !is_wanted_now())
        debug_print_decline_v1(kept);
      if (look_at(Event, moment::exit, line))
        show(moment::exit, line, 0);
      return;
    }
#endif
    if constexpr (Event != look::maybe_freed) {
      if constexpr (exits<Rule>() && Event != look::replaced) {
        if (!is_released)
          show(moment::exit, line, 0);
      }
      is_released = true;
      is_freed = is_freed || Event == look::freed;
    }
  }

  // After a statement that writes the variable, and so shows that it is still there.
  DEBUG_PRINT_FN constexpr void used() {
    is_freed = is_freed && borrows;
    is_released = is_released && is_freed;
    look_at(look::used);
  }

  // After an assignment. A pointer whose first buffer is gone follows the new one.
  DEBUG_PRINT_FN constexpr void reassigned() {
    if constexpr (is_pointer<T> && is_view) {
      if (*object == nullptr)
        return;
    }
    if constexpr (keeps_pointer) {
      if (is_released || (is_kept() && look_at(look::is_lost)))
        first = *object;
    }
    is_freed = is_released = false;
    look_at(look::reassigned);
  }

  // What a guard calls first and last.
  template <at_exit Rule> DEBUG_PRINT_FN constexpr watched& open() {
#ifdef __CUDA_ARCH__
    if constexpr (record_at<Rule>() == exit_record::if_changed)
      shown.start(*object);
#else
    if constexpr (borrows || !is_local || has_option<Options, scales_tag> ||
                  record_at<Rule>() == exit_record::if_changed)
      keep<Rule>();
#endif
    return *this;
  }

#ifndef __CUDA_ARCH__
  DEBUG_PRINT_FN void close() {
    if (kept != nullptr)
      debug_print_drop_v1(kept);
    kept = nullptr;
  }
#endif

  // Directly after a block barrier. The second barrier holds writers back until the dump is taken.
  DEBUG_PRINT_FN constexpr void sync([[maybe_unused]] u32 step) {
#ifdef __CUDA_ARCH__
    has_synced = true;
    if constexpr (is_active) {
      if (__builtin_expect(!block_is_out, 0))
        block_is_out = !barrier_or(show(request_at_barrier(step)) || leaves_crumbs());
    }
#endif
  }

  // After a wait, or a barrier that cannot safely be repeated. Nothing is held back. `is_filled` says
  // that what was waited for is the copy that fills this memory.
  DEBUG_PRINT_FN constexpr void wait([[maybe_unused]] moment when, [[maybe_unused]] u32 line,
                                     [[maybe_unused]] u32 step, [[maybe_unused]] bool is_filled) {
    has_synced = true;
    if constexpr (is_active) {
      if (!is_off() && !is_freed && !is_released)
        show(request_after_wait(when, line, step, is_filled));
    }
  }

  // The same, where the copy fills one element of an array of stages.
  template <class Index>
  DEBUG_PRINT_FN constexpr void wait_for_stage(u32 line, u32 step, bool is_filled,
                                               [[maybe_unused]] Index stage) {
    if constexpr (is_active && has_stages<T, Options>()) {
      if (!is_off())
        dump_stage(request_after_wait(moment::wait, line, step, is_filled), options, *object,
                   static_cast<i64>(stage));
    } else {
      wait(moment::wait, line, step, false);
    }
  }

  // After a barrier that yields a value, such as __syncthreads_or.
  template <class Result> DEBUG_PRINT_FN constexpr Result sync(u32 step, Result result) {
    sync(step);
    return result;
  }

  // Directly after a cluster's barrier. Other blocks may write here too, so all of them are held back.
  DEBUG_PRINT_FN constexpr void sync_cluster([[maybe_unused]] u32 step) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    has_synced = true;
    if (__builtin_expect(!is_off(), 0)) {
      if constexpr (is_active)
        show(request_at_barrier(step));
      wait_for_cluster();
    }
#endif
  }

  // After `group.sync()`, which is such a barrier only for some types of group.
  template <class Group> DEBUG_PRINT_FN constexpr void sync_group([[maybe_unused]] u32 step) {
    if constexpr (is_named<bare<Group>>("cooperative_groups::thread_block"))
      sync(step);
    else if constexpr (is_named<bare<Group>>("cooperative_groups::cluster_group"))
      sync_cluster(step);
  }

private:
  DEBUG_PRINT_FN request request_at_barrier(u32 step) const {
    request r = request_for(moment::sync, where.line, step);
    r.cautions |= has_option<Options, filled_by_copies> ? may_be_torn : 0;
    return r;
  }

  DEBUG_PRINT_FN request request_after_wait(moment when, u32 line, u32 step, bool is_filled) const {
    constexpr bool is_own = is_local ? !is_view : storage_of<T>() == storage::registers;
    request r = request_for(when, line, step);
    r.unwritten = !is_filled && (r.unwritten || !is_own);
    r.cautions |= is_filled ? 0 : may_be_torn;
    return r;
  }

#ifdef __CUDA_ARCH__
  DEBUG_PRINT_FN static constexpr bool is_kept() { return false; }
  DEBUG_PRINT_FN constexpr bool has_changed(u32 /*line*/) const { return shown.differ(*object); }
  template <class... Any> DEBUG_PRINT_FN static constexpr bool look_at(Any... /*any*/) {
    return true;
  }
#else
  DEBUG_PRINT_FN constexpr bool is_kept() const { return kept != nullptr; }
  DEBUG_PRINT_FN constexpr bool has_changed(u32 line) const {
    return kept != nullptr && look_at(look::exit_if_changed, moment::exit, line);
  }

  DEBUG_PRINT_ANY_SIDE
  DEBUG_PRINT_FN constexpr bool is_wanted_now() const {
    if constexpr (has_option<Options, when_tag>)
      return options.condition();
    else
      return true;
  }

  template <at_exit Rule> DEBUG_PRINT_FN constexpr void keep() {
    if constexpr (is_active && !is_dynamic<T>) {
      if (at_compile_time() || kept != nullptr)
        return;
      const watch_facts facts{is_local ? nullptr : untyped(object), record_at<Rule>(), borrows,
                              borrows || has_option<Options, refers>};
      kept = debug_print_keep_v1(&facts);
      look_at(look::start);
    }
  }

  // Returns whether to dump now. The runtime may have dumped a held copy instead.
  DEBUG_PRINT_FN constexpr bool look_at([[maybe_unused]] look event,
                                        [[maybe_unused]] moment when = moment::exit,
                                        [[maybe_unused]] u32 line = 0,
                                        [[maybe_unused]] u32 step = 0) const {
    if constexpr (is_active && !is_dynamic<T>)
      return kept == nullptr || ask_runtime(event, request_for(when, line, step));
    else
      return true;
  }

  DEBUG_PRINT_ANY_SIDE
  DEBUG_PRINT_FN bool ask_runtime(look event, const request& r) const {
    const auto send = [&](host_request* host) { return debug_print_look_v1(kept, event, host); };
    if constexpr (!is_local) {
      if (debug_print_object_is_freed_v1(kept))
        return dump_from_host(r, options, natural_view(nothing{view_status::not_allocated}), true,
                              send);
    }
    if constexpr (keeps_pointer && is_view)
      return dump_from_host(r, options, view_of(first != nullptr ? first : *object, options), false,
                            send);
    else
      return dump_from_host(r, options, view_of(*object, options), !is_view, send);
  }
#endif

#ifdef __CUDA_ARCH__
  DEBUG_PRINT_DEVICE_FN static bool barrier_or(bool vote) {
    u32 any;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; barrier.red.or.pred p, 0, p;"
                 " selp.u32 %0, 1, 0, p; }"
                 : "=r"(any)
                 : "r"(u32{vote})
                 : "memory");
    return any != 0;
  }

  DEBUG_PRINT_DEVICE_FN static void wait_for_cluster() {
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" : : : "memory");
  }
#endif
};

template <bool Initialized, class Options, class T>
DEBUG_PRINT_FN constexpr auto watch(const site& where, const Options& options, T& object)
    DEBUG_PRINT_CHECKED(T, Options) {
  DEBUG_PRINT_CHECK(T, Options);
  using result = watched<T, Options, Initialized>;
  if constexpr (!sites_are_compiled)
    return idle_watch{};
  else if constexpr (result::keeps_pointer)
    return result{
        {}, where, pin_scales(options, object != nullptr), __builtin_addressof(object), object};
  else
    return result{{}, where, options, __builtin_addressof(object), {}};
}

// Ahead of a member initializer that changes a parameter.
template <bool AtInit, at_exit Rule, class Watch>
DEBUG_PRINT_FN constexpr void show_at_once(Watch&& watch) {
  if constexpr (AtInit)
    watch.init();
  watch.template leave<Rule>();
}

} // namespace debug_print::detail

#endif

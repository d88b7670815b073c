// An annotated variable, and the moments at which it is dumped.
#ifndef DEBUG_PRINT_DETAIL_INJECT_WATCH_H
#define DEBUG_PRINT_DETAIL_INJECT_WATCH_H

#include "dump.h"

namespace debug_print::detail {

// When a variable is dumped at the end of its scope.
enum class at_exit : u8 {
  always,
  if_written,         // the scope may assign to it, or to what it points to
  if_written_through, // the scope hands its value on, which matters unless it is a plain value
  unless_synced,      // shared memory whose only barriers may turn out not to be block-wide
};

struct watch_base {};

DEBUG_PRINT_FN constexpr bool is_off() {
#ifdef __CUDA_ARCH__
  return at_compile_time() || this_channel() == nullptr;
#else
  return false;
#endif
}

// A literal type, so that it can live in a constexpr function.
template <class T, class Options, bool Initialized> struct watched : watch_base {
  static constexpr bool keeps_pointer = Initialized && is_pointer<T> && is_element<T>;
  static constexpr bool is_view = !shows_itself<T, Options>;
  static constexpr bool is_immutable =
      is_pointer<T> && is_view ? is_const<pointee_of<T>> : is_const<T> && !is_view;
  // With [[debug_print]] on a function, a parameter that cannot be printed is passed over.
  static constexpr bool is_active = is_printable<T, Options>;
  static constexpr bool is_ungrouped = gather_for<T, Options>() == gather_scope::none;

  site where;
  Options options;
  T* object;
  conditional<keeps_pointer, pointee_of<T>*, none> first; // dumped in its place, unless null
  bool is_freed = false;
  bool has_left = false;
  bool has_synced = false;
  bool block_is_out = is_off(); // none of the block's threads will dump at a barrier

  DEBUG_PRINT_FN request request_for(moment when, u32 line, u32 step) const {
    return with_unwritten<T, Options>(
        {where, when, line, step, record_kind::tensor, 0, 0, !Initialized});
  }

  // False if this thread will not dump here again.
  DEBUG_PRINT_FN constexpr bool show([[maybe_unused]] moment when, [[maybe_unused]] u32 line,
                                     [[maybe_unused]] u32 step) const {
    if constexpr (is_active) {
      if (at_compile_time())
        return false;
      if constexpr (keeps_pointer && is_view)
        return dump_object(request_for(when, line, step), options,
                           first != nullptr ? first : *object);
      else
        return dump_object(request_for(when, line, step), options, *object);
    } else {
      return false;
    }
  }

  DEBUG_PRINT_FN constexpr void init() const { show(moment::init, where.line, 0); }

  DEBUG_PRINT_FN constexpr void write(u32 line, u32 step) const {
    if (!is_freed)
      show(moment::write, line, step);
  }

  // After a statement that only hands the variable's value on.
  DEBUG_PRINT_FN constexpr void write_through([[maybe_unused]] u32 line,
                                              [[maybe_unused]] u32 step) const {
    if constexpr (exits<at_exit::if_written_through>())
      write(line, step);
  }

  // After a condition, whose result it passes on.
  template <bool Through>
  DEBUG_PRINT_FN constexpr bool write_in_head(u32 line, u32 step, bool result) const {
    if constexpr (!Through || exits<at_exit::if_written_through>())
      write(line, step);
    return result;
  }

  DEBUG_PRINT_FN constexpr void forget() { is_freed = true; }
  DEBUG_PRINT_FN constexpr void resume() { is_freed = has_left = false; }

  template <at_exit Rule> DEBUG_PRINT_FN static constexpr bool exits() {
    if (Rule == at_exit::if_written_through && !is_view && !is_fixed_array<T> && !has_traits<T>)
      return false;
    return Rule == at_exit::always || Rule == at_exit::unless_synced || !is_immutable;
  }

  template <at_exit Rule> DEBUG_PRINT_FN constexpr void leave() {
    if constexpr (exits<Rule>()) {
      if (!has_left && !(Rule == at_exit::unless_synced && has_synced))
        show(moment::exit, where.line, 0);
      has_left = true;
    }
  }

  // Directly after a block barrier. The second barrier holds writers back until the dump is taken.
  DEBUG_PRINT_FN constexpr void sync([[maybe_unused]] u32 step) {
#ifdef __CUDA_ARCH__
    has_synced = true;
    if (__builtin_expect(!block_is_out, 0))
      block_is_out = !barrier_or(show(moment::sync, where.line, step));
#endif
  }

  // After a barrier that yields a value, such as __syncthreads_or.
  template <class Result> DEBUG_PRINT_FN constexpr Result sync(u32 step, Result result) {
    sync(step);
    return result;
  }

  // After `group.sync()`, which is a block barrier only for some types of group.
  template <class Group> DEBUG_PRINT_FN constexpr void sync_group([[maybe_unused]] u32 step) {
    if constexpr (is_named<bare<Group>>("cooperative_groups::thread_block"))
      sync(step);
  }

private:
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
#endif
};

template <bool Initialized, class Options, class T>
DEBUG_PRINT_FN constexpr auto watch(const site& where, const Options& options, T& object)
    DEBUG_PRINT_CHECKED(T, Options) {
  DEBUG_PRINT_CHECK(T, Options);
  using result = watched<T, Options, Initialized>;
  if constexpr (result::keeps_pointer)
    return result{{}, where, options, __builtin_addressof(object), object};
  else
    return result{{}, where, options, __builtin_addressof(object), {}};
}

#if defined(__NVCC__) && defined(__CUDA_ARCH__)

// nvcc ignores cleanup functions on the device.
template <at_exit Rule, class Watch> struct exit_guard {
  Watch& watch;
#if __cplusplus >= 202002L
  constexpr
#endif
      DEBUG_PRINT_FN ~exit_guard() {
    watch.template leave<Rule>();
  }
};

#define DEBUG_PRINT_GUARD(name, rule)                                                              \
  ::debug_print::detail::exit_guard<                                                               \
      ::debug_print::detail::at_exit::rule,                                                        \
      ::debug_print::detail::bare<decltype(DEBUG_PRINT_WATCH(name))>>
#define DEBUG_PRINT_ON_EXIT(name, rule)                                                            \
  [[maybe_unused]] const DEBUG_PRINT_GUARD(name, rule) DEBUG_PRINT_JOIN(debug_print_exit_, name) { \
    DEBUG_PRINT_WATCH(name)                                                                        \
  }

// A C++17 constexpr function may have no guard, so the plugin puts one of these on each way out. The
// first may be unreachable. The second dumps at the end of the expression that it is part of.
#define DEBUG_PRINT_LEAVE(name, rule)                                                              \
  _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 111") DEBUG_PRINT_WATCH(name)            \
      .template leave<::debug_print::detail::at_exit::rule>();                                     \
  _Pragma("nv_diagnostic pop") static_assert(true)
#define DEBUG_PRINT_LEAVE_AFTER(name, rule)                                                        \
  (::debug_print::detail::at_compile_time()                                                        \
       ? void()                                                                                    \
       : void(DEBUG_PRINT_GUARD(name, rule){DEBUG_PRINT_WATCH(name)}))

#else

// A cleanup function, unlike a destructor, may stand in a C++17 constexpr function. It runs on every
// path out, exceptions included. It cannot be a template, so the watch's type is erased.
struct exit_guard {
  void (*leave)(watch_base&);
  watch_base* watch;
};

template <at_exit Rule, class Watch> DEBUG_PRINT_FN void leave_as(watch_base& watch) {
  static_cast<Watch&>(watch).template leave<Rule>();
}

template <at_exit Rule, class Watch> DEBUG_PRINT_FN constexpr exit_guard guard(Watch& watch) {
  return {leave_as<Rule, Watch>, &watch};
}

DEBUG_PRINT_FN constexpr void end_scope(exit_guard* guard) {
  if (!at_compile_time())
    guard->leave(*guard->watch);
}

#define DEBUG_PRINT_ON_EXIT(name, rule)                                                            \
  using ::debug_print::detail::end_scope;                                                          \
  [[maybe_unused]] ::debug_print::detail::exit_guard DEBUG_PRINT_JOIN(                             \
      debug_print_exit_, name) __attribute__((cleanup(end_scope))) =                               \
      ::debug_print::detail::guard<::debug_print::detail::at_exit::rule>(DEBUG_PRINT_WATCH(name))

#endif

} // namespace debug_print::detail

// A variable's name is unique in its scope, also where one macro declares several.
#define DEBUG_PRINT_WATCH(name) DEBUG_PRINT_JOIN(debug_print_watch_, name)
#define DEBUG_PRINT_JOIN(first, second) first##second

#endif

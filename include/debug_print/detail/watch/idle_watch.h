// Stands for a watch where sites are not compiled. It does not hold the variable's address, so that the
// optimizer sees the plain program from its first passes on.
#ifndef DEBUG_PRINT_DETAIL_WATCH_IDLE_WATCH_H
#define DEBUG_PRINT_DETAIL_WATCH_IDLE_WATCH_H

#include "../abi/config.h"

namespace debug_print::detail {

struct watch_base {};

// NOLINTBEGIN(readability-convert-member-functions-to-static)
struct idle_watch : watch_base {
  static constexpr bool is_active = false;
  static constexpr bool is_view = false;
  static constexpr bool is_ungrouped = false;
  static constexpr bool has_fields = false;
  bool has_left = false;
  bool leaves_views = false;

  template <auto Rule> DEBUG_PRINT_FN constexpr idle_watch& open() { return *this; }
  template <auto Rule, bool Escapes> DEBUG_PRINT_FN constexpr void mind_unseen_writes() const {}
  DEBUG_PRINT_FN constexpr void init() const {}
  DEBUG_PRINT_FN constexpr void write(u32 /*line*/, u32 /*step*/) const {}
  DEBUG_PRINT_FN constexpr void write_through(u32 /*line*/, u32 /*step*/) const {}
  template <bool Through>
  DEBUG_PRINT_FN constexpr bool write_in_head(u32 /*line*/, u32 /*step*/, bool result) const {
    return result;
  }
  template <auto Rule> DEBUG_PRINT_FN constexpr void leave(u32 /*line*/ = 0) const {}
  template <auto Rule, auto Event> DEBUG_PRINT_FN constexpr void release(u32 /*line*/) const {}
  DEBUG_PRINT_FN constexpr void forget() const {}
  DEBUG_PRINT_FN constexpr void used() const {}
  DEBUG_PRINT_FN constexpr void reassigned() const {}
  DEBUG_PRINT_FN constexpr void sync(u32 /*step*/) const {}
  template <class Result> DEBUG_PRINT_FN constexpr Result sync(u32 /*step*/, Result result) const {
    return result;
  }
  template <class Moment>
  DEBUG_PRINT_FN constexpr void wait(Moment /*when*/, u32 /*line*/, u32 /*step*/,
                                     bool /*is_filled*/) const {}
  template <class Index>
  DEBUG_PRINT_FN constexpr void wait_for_stage(u32 /*line*/, u32 /*step*/, bool /*is_filled*/,
                                               Index /*stage*/) const {}
  DEBUG_PRINT_FN constexpr void sync_cluster(u32 /*step*/) const {}
  template <class Group> DEBUG_PRINT_FN constexpr void sync_group(u32 /*step*/) const {}
};
// NOLINTEND(readability-convert-member-functions-to-static)

// It has no destructor, which would add paths out of the scope.
struct idle_guard {
  DEBUG_PRINT_FN constexpr explicit idle_guard(const idle_watch& /*watch*/) {}
};

} // namespace debug_print::detail

#endif

// Dumps the one stage of a pipeline's buffer that a wait has found full. The others may be in flight.
#ifndef DEBUG_PRINT_DETAIL_WATCH_STAGE_H
#define DEBUG_PRINT_DETAIL_WATCH_STAGE_H

#include "../inject/dump.h"

namespace debug_print::detail {

// Whether the first axis of a T under these options can be its stages.
template <class T, class Options> DEBUG_PRINT_FN constexpr bool has_stages() {
  if constexpr (!is_fixed_array<T> || has_option<Options, layout_tag> ||
                has_option<Options, stride_tag>)
    return false;
  else if constexpr (has_option<Options, shape_tag>)
    return true;
  else
    return is_printable<array_element<T>, Options>;
}

template <class T, class Options>
DEBUG_PRINT_FN void dump_stage(request r, const Options& options, const T& stages, i64 stage) {
  constexpr i64 count = fixed_array<bare<T>>::extent;
  // One array of barriers may go on with those that say that a stage is empty.
  if (stage < 0 || stage >= count)
    return;
  const auto* const first =
      static_cast<const array_element<T>*>(untyped(__builtin_addressof(stages)));
  copied_title buffer; // NOLINT(*-member-init)
  using name = element_name<whole_name<Options>>;
  auto own = stage_options(
      options,
      part_title<name>{{}, {{r.where.name_and_file, options}, static_cast<int>(stage)}, buffer});
  if constexpr (has_option<Options, shape_tag>) {
    // A shape that does not span the stages along its first axis is taken as it stands.
    constexpr i64 bits = bits_of<typename stored_view_type<T, Options>::element_type>();
    if (own.shape[0] == count && count_of(own.shape) * bits == sizeof(T) * 8) {
      own.shape[0] = 1;
    } else {
      own.name.index = -1;
      stage = 0;
      r.unwritten = true;
      r.cautions |= may_be_torn;
    }
    dump_object(r, own, *static_cast<const T*>(untyped(first + stage)));
  } else {
    dump_object(r, own, first[stage]);
  }
}

} // namespace debug_print::detail

#endif

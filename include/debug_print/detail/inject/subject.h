// What the type of a site's object and its options say about how it is dumped.
#ifndef DEBUG_PRINT_DETAIL_INJECT_SUBJECT_H
#define DEBUG_PRINT_DETAIL_INJECT_SUBJECT_H

#include "../../tensor_memory.h"
#include "../view/misuse.h"
#include "../view/parts.h"

namespace debug_print::detail {

// Whether the view shows the object's own bytes.
template <class T, class Options>
inline constexpr bool shows_itself =
    storage_of<T>() != storage::elsewhere && !(is_pointer<T> && has_option<Options, shape_tag>);

template <class T, class Options> DEBUG_PRINT_FN constexpr gather_scope gather_for() {
  if constexpr (has_option<Options, gather_tag>)
    return Options::scope;
  else if constexpr (has_option<Options, fragment_tag>)
    return instruction_placer<Options::kind, 32>::is_wide ? gather_scope::warpgroup
                                                          : gather_scope::warp;
  else if constexpr (is_in_tensor_memory<T>)
    return gather_scope::warpgroup;
  else if constexpr (supports<T, traits_gather>)
    return tensor_traits<bare<T>>::gathered;
  else
    return has_option<Options, coords_tag> ? gather_scope::block : gather_scope::none;
}

template <class T, class Options>
inline constexpr bool shows_barriers =
    has_option<Options, read_as_mbarrier> || is_mbarrier<bare<typename flattened<T>::type>>;

// As a kernel's parameter, such an object is dumped before and after the grid; see probe.h.
template <class T, class Options>
inline constexpr bool is_for_whole_grid =
    !shows_itself<T, Options> && gather_for<T, Options>() == gather_scope::none;

// The subject of a record that has no value.
struct nothing {
  view_status status;
};

} // namespace debug_print::detail

template <> struct debug_print::tensor_traits<debug_print::detail::nothing> {
  DEBUG_PRINT_FN static auto view(const detail::nothing& subject) {
    auto result = indexed<bool>(dims<0>(), [](const dims<0>& /*index*/) { return false; });
    result.status = subject.status;
    return result;
  }
};

#endif

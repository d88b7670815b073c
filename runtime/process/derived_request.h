// A host dump with a mask or scales, in the form of one whose items are wide.
#ifndef DEBUG_PRINT_PROCESS_DERIVED_REQUEST_H
#define DEBUG_PRINT_PROCESS_DERIVED_REQUEST_H

#include "core/record.h"

#include <debug_print/detail/derive/host_recipe.h>

namespace debug_print::runtime {

class derived_request {
public:
  static bool is_needed_for(const host_request& request);

  // Null unless the request is the `wide` one of such an object.
  static const derived_request* behind(const host_request& request);

  // The request and its recipe must outlive this.
  explicit derived_request(const host_request& request);
  derived_request(const derived_request&) = delete;
  derived_request& operator=(const derived_request&) = delete;

  bool holds(const i64* index) const;

  // For an element of `values`: its index in `scales`.
  std::array<i64, max_rank> scale_index(const i64* index) const;

  const host_request& values;
  std::optional<host_request> scales;
  scale_map map;
  item_parts parts{};
  host_request wide;
  mutable bool lacks_scales = false; // a read of them has failed

private:
  view_status fit_scales();

  std::array<i64, max_rank> shape_{};
  std::string schema_;
  std::string notation_;
};

// The request that says where the elements lie.
const host_request& stored_part(const host_request& request);

// Calls `use` with the request as the rest of the runtime takes it.
template <class Request, class Use> auto with_wide_items(Request& request, const Use& use) {
  if (!derived_request::is_needed_for(request))
    return use(request);
  derived_request derived(request);
  return use(derived.wide);
}

} // namespace debug_print::runtime

#endif

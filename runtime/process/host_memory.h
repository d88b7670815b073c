// Copies a tensor's elements out of host memory, without ever faulting on a bad view.
#ifndef DEBUG_PRINT_PROCESS_HOST_MEMORY_H
#define DEBUG_PRINT_PROCESS_HOST_MEMORY_H

#include "process/trigger_report.h"

#include <debug_print/detail/abi/host_calls.h>
#include <debug_print/detail/abi/trigger.h>

namespace debug_print::runtime {

// Goes through the indices that the axes select, in row-major order.
class index_walk {
public:
  explicit index_walk(std::span<const axis> axes) : axes_(axes) {
    for (size_t i = 0; i < axes.size(); ++i)
      index_[i] = axes[i].start;
  }
  const i64* index() const { return index_.data(); }
  void next();

private:
  std::span<const axis> axes_;
  std::array<i64, max_rank> index_{};
};

// Where an element lies. One that only its accessor can find counts as being at the view's address.
item_place place_in(const host_request& request, const i64* index);

// Bounds on the bytes that a linear layout reaches, from its address.
struct byte_reach {
  long double first;
  long double end;
};
byte_reach reach_of(const linear_layout& layout);

// The kept elements, or nothing if some lie in memory that cannot be read.
std::optional<std::vector<u8>> read_host_elements(const host_request& request,
                                                  const element_counts& counts);

// Over all the selected elements. None if they are not real numbers, or some cannot be read.
std::optional<summary> summarize_host_elements(const host_request& request);

// The position among the selected elements of the first that offends. None if some cannot be read.
std::optional<u64> find_host_offender(const host_request& request, const element_counts& counts,
                                      const trigger_rule& trigger, trigger_counts& seen);

} // namespace debug_print::runtime

#endif

// The stream captures that are under way, for a dump that was given no stream.
#ifndef DEBUG_PRINT_CUDA_DRIVER_CAPTURES_H
#define DEBUG_PRINT_CUDA_DRIVER_CAPTURES_H

#include "cuda/driver/driver.h"

#include <mutex>

namespace debug_print::runtime::cuda {

// While one exists, no other thread begins or ends a capture.
class capture_guard {
public:
  capture_guard();

  void began(stream_handle origin, context_handle home);
  void ended(stream_handle origin);
  void ended_with(context_handle home);
  // After `stream` has waited for an event, which may have drawn it into a capture.
  void waited(stream_handle stream);

  bool any() const;
  std::vector<graph_handle> graphs() const;
  context_handle home_of(graph_handle graph) const; // null if its capture was not seen to begin

  // The stream that this thread is capturing, if it is the only one that the work could be on.
  std::optional<stream_handle> only_choice() const;

private:
  std::unique_lock<std::recursive_mutex> lock_;
};

} // namespace debug_print::runtime::cuda

#endif

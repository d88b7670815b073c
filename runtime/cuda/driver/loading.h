// To load a module, or to change a limit, CUDA waits for all the context's work. But a kernel that is
// running may be waiting for the very launch that the runtime is setting up.
#ifndef DEBUG_PRINT_CUDA_DRIVER_LOADING_H
#define DEBUG_PRINT_CUDA_DRIVER_LOADING_H

#include "cuda/driver/driver.h"

#include <stdexcept>

namespace debug_print::runtime::cuda {

struct context_is_busy : std::runtime_error {
  context_is_busy();
};

// While one exists, this thread's waits below are bounded. It names the stream that the program is
// working on, if any, since the bound takes a call that would break a capture.
class bounded_waits {
public:
  explicit bounded_waits(std::optional<stream_handle> stream);
  ~bounded_waits();
  bounded_waits(const bounded_waits&) = delete;
  bounded_waits& operator=(const bounded_waits&) = delete;

  // Whether a capture that the runtime saw begin is under way, or one of that stream.
  static bool is_in_capture();

  // Ahead of a call that waits for the current context's work. Throws context_is_busy if that does not
  // end in time, and from then on at once, until it has.
  static void await_context();

private:
  std::optional<stream_handle> stream_;
  const bounded_waits* outer_;
};

// Into the current context. `action` is as check() takes it.
module_handle load_module(const void* image, const char* action);

} // namespace debug_print::runtime::cuda

#endif

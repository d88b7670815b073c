// Finds the context that work belongs to. A green context shares the modules and the memory of its
// device's primary context, so it counts as that one: its *home*. Any other context is its own home.
#ifndef DEBUG_PRINT_CUDA_DRIVER_CONTEXTS_H
#define DEBUG_PRINT_CUDA_DRIVER_CONTEXTS_H

#include "cuda/driver/driver.h"

namespace debug_print::runtime::cuda {

// Each of these is null if there is no such context, or none that is usable.
context_handle current_context();
context_handle current_home();
context_handle primary_context(int device); // only if the program has started it

// Null also for a default stream, which stands for a stream of whichever context is current.
context_handle home_of(stream_handle stream);

// Unique for the life of the process, as handles are not.
std::optional<u64> id_of(context_handle context);

int device_of(context_handle context);

// Makes a stream's home current for a while, unless it is the current home.
class stream_scope {
public:
  explicit stream_scope(stream_handle stream);

private:
  std::optional<context_scope> inside_;
};

} // namespace debug_print::runtime::cuda

#endif

// The calls by which a process leaves without its exit handlers: `exec`, `_exit` and their kin.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_DEPARTURES_H
#define DEBUG_PRINT_CUDA_LAUNCH_DEPARTURES_H

namespace debug_print::runtime::cuda {

// From now on, such a call in this process first runs `wait`, for a short while and on another thread.
// If that does not end in time, or cannot run, a message says that records may be missing.
void wait_before_departures(void (*wait)());

} // namespace debug_print::runtime::cuda

#endif

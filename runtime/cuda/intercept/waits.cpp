// The calls after which the program may know that a kernel has finished.
#include "cuda/intercept/handlers.h"
#include "process/session.h"

namespace debug_print::runtime::cuda {

void wait(intercepted_call& call) {
  if (call.forward() != cu::not_ready)
    dp_mark(6), call.owner().catch_up(), dp_mark(7); // TEMP
}

} // namespace debug_print::runtime::cuda

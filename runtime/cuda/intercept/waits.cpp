// The calls after which the program may know that a kernel has finished.
#include "cuda/intercept/handlers.h"
#include "process/session.h"

namespace debug_print::runtime::cuda {

void wait(intercepted_call& call) {
  if (call.forward() != cu::not_ready)
    call.owner().catch_up();
}

} // namespace debug_print::runtime::cuda

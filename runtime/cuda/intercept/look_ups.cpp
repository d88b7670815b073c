// The calls that give the program a pointer to a function of the driver.
#include "cuda/intercept/handlers.h"
#include "cuda/intercept/hooks.h"

namespace debug_print::runtime::cuda {

void look_up(intercepted_call& call, const char* name, void** function) {
  if (call.forward() == cu::success)
    *function = hooked_driver_function(name, *function);
}

} // namespace debug_print::runtime::cuda

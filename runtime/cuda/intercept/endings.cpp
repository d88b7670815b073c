// The calls that end a module or a context, after which its handles may come to mean another.
#include "cuda/intercept/handlers.h"
#include "cuda/launch/kernels.h"

namespace debug_print::runtime::cuda {

void unload(intercepted_call& call) {
  forget_kernels();
  wait(call);
}

void reset_current_device(intercepted_call& call) {
  device_channel::close_current(call.owner());
  forget_kernels();
}

} // namespace debug_print::runtime::cuda

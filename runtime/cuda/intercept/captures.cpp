// Follows the program's stream captures.
#include "cuda/driver/captures.h"
#include "cuda/driver/contexts.h"
#include "cuda/intercept/handlers.h"
#include "cuda/launch/changes.h"

namespace debug_print::runtime::cuda {

void begin_capture(intercepted_call& call, stream_handle stream) {
  capture_guard captures;
  context_handle home = home_of(stream);
  if (call.forward() == cu::success && loaded_driver() != nullptr)
    captures.began(call.explicit_stream(stream), home != nullptr ? home : current_home());
}

void end_capture(intercepted_call& call, stream_handle stream) {
  {
    capture_guard captures;
    call.forward(); // an invalidated capture ends with an error
    captures.ended(call.explicit_stream(stream));
  }
  note_end_of_capture(call.owner());
}

void destroy_stream(intercepted_call& call, stream_handle stream) {
  if (call.forward() == cu::success)
    capture_guard().ended(stream);
}

void wait_for_event(intercepted_call& call, stream_handle stream) {
  capture_guard captures;
  if (call.forward() == cu::success)
    captures.waited(call.explicit_stream(stream));
}

} // namespace debug_print::runtime::cuda

#include "cuda/intercept/interception.h"

#include "core/writing.h"
#include "cuda/driver/driver.h"
#include "cuda/intercept/hooks.h"
#include "cuda/launch/kernels.h"
#include "process/session.h"

#include <algorithm>

namespace debug_print::runtime::cuda {
namespace {

void report_fault(session& s, int status) {
  if (loaded_driver() == nullptr)
    return;
  int device = 0;
  const bool knows_device = api().cuCtxGetDevice(&device) == cu::success;
  s.print_remains(error_name(status), knows_device ? std::optional(device) : std::nullopt);
}

} // namespace

stream_handle intercepted_call::explicit_stream(stream_handle stream) const {
  return stream == nullptr && target_.per_thread_stream
             ? bit_copy<stream_handle>(cu::stream_per_thread)
             : stream;
}

int intercepted_call::forward() { return status_ ? *status_ : make(); }

bool intercepted_call::wake_for(const void* kernel) {
  if (session_ == nullptr && is_in_annotated_module(kernel, runtime())) {
    end_dormancy();
    session_ = session::get();
  }
  return session_ != nullptr;
}

int intercepted_call::run(bool is_served_dormant) noexcept {
  // A call that the linker wrapped may reach a redirected slot too.
  thread_local bool inside = false;
  const bool dormant = is_dormant();
  session_ = dormant ? nullptr : session::get();
  if ((dormant ? !is_served_dormant : session_ == nullptr) || inside)
    return forward();
  inside = true;
  const auto attempt = [](const auto& step) {
    try {
      step();
    } catch (const std::exception& error) {
      warn_once(fmt::format("records may be missing: {}", error.what()));
    }
  };
  attempt([&] { handle(); });
  const int status = forward();
  // Any call may be the one that reports a fault, and the program's last.
  if (session_ != nullptr && std::ranges::count(cu::fatal_errors, status) != 0)
    attempt([&] { report_fault(*session_, status); });
  inside = false;
  return status;
}

} // namespace debug_print::runtime::cuda

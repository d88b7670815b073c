#include "cuda/driver/contexts.h"

#include "cuda/driver/captures.h"

#include <map>
#include <mutex>

namespace debug_print::runtime::cuda {
namespace {

context_handle ask_for_home(stream_handle stream) {
  context_handle home = nullptr;
  void* green = nullptr;
  return api().cuStreamGetCtx(stream, &home, &green) == cu::success ? home : nullptr;
}

// Only a stream tells a context's home. To ask about the default stream could break a capture.
context_handle ask_for_current_home() {
  const relaxed_capture_scope relaxed;
  stream_handle stream = nullptr;
  if (api().cuStreamCreate(&stream, cu::stream_non_blocking) != cu::success)
    return nullptr;
  context_handle home = ask_for_home(stream);
  api().cuStreamDestroy(stream);
  return home;
}

context_handle remembered_current_home(u64 current_id) {
  static std::mutex mutex;
  static auto& homes = *new std::map<u64, context_handle>;
  const std::scoped_lock lock(mutex);
  context_handle& home = homes[current_id];
  if (home == nullptr)
    home = ask_for_current_home();
  return home;
}

} // namespace

context_handle current_context() {
  context_handle context = nullptr;
  const driver_api* driver = loaded_driver();
  return driver != nullptr && driver->cuCtxGetCurrent(&context) == cu::success ? context : nullptr;
}

context_handle current_home() {
  context_handle context = current_context();
  const std::optional<u64> id = id_of(context);
  if (!id)
    return nullptr;
  thread_local std::pair<u64, context_handle> latest;
  if (latest.second == nullptr || latest.first != *id)
    latest = {*id, remembered_current_home(*id)};
  return latest.second != nullptr ? latest.second : context;
}

context_handle primary_context(int device) {
  unsigned flags = 0;
  int active = 0;
  context_handle context = nullptr;
  if (api().cuDevicePrimaryCtxGetState(device, &flags, &active) == cu::success && active != 0 &&
      api().cuDevicePrimaryCtxRetain(&context, device) == cu::success)
    api().cuDevicePrimaryCtxRelease(device);
  return context;
}

context_handle home_of(stream_handle stream) {
  const auto handle = bit_copy<u64>(stream);
  if (handle == 0 || handle == cu::stream_legacy || handle == cu::stream_per_thread ||
      loaded_driver() == nullptr)
    return nullptr;
  // Some drivers answer nothing about a stream while it is captured.
  if (graph_handle graph = capturing_graph(stream))
    return capture_guard().home_of(graph);
  return ask_for_home(stream);
}

std::optional<u64> id_of(context_handle context) {
  unsigned long long id = 0;
  if (context == nullptr || api().cuCtxGetId(context, &id) != cu::success)
    return std::nullopt;
  return id;
}

int device_of(context_handle context) {
  const context_scope inside(context);
  int device = 0;
  check(api().cuCtxGetDevice(&device), "find the device");
  return device;
}

stream_scope::stream_scope(stream_handle stream) {
  if (context_handle home = home_of(stream); home != nullptr && home != current_home())
    inside_.emplace(home);
}

} // namespace debug_print::runtime::cuda

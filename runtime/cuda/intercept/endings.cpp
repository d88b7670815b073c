// The calls that end a mapping, a module or a context, whose handles may then come to mean another.
#include "cuda/intercept/endings.h"

#include "cuda/driver/captures.h"
#include "cuda/driver/contexts.h"
#include "cuda/intercept/handlers.h"
#include "cuda/launch/kernels.h"

#include <set>

namespace debug_print::runtime::cuda {
namespace {

using channel_set = std::set<std::weak_ptr<device_channel>, std::owner_less<>>;

struct mapped_memory_readers {
  std::mutex mutex;
  channel_set channels;
};

mapped_memory_readers& readers() {
  static auto& instance = *new mapped_memory_readers;
  return instance;
}

// For a call that may end `context`. Once it has succeeded, `has_ended` says whether it did.
template <class Test>
void end(intercepted_call& call, context_handle context, const Test& has_ended) {
  const std::optional<u64> id = id_of(context);
  if (!id)
    return;
  const std::shared_ptr<device_channel> channel = device_channel::find(*id);
  if (channel)
    channel->wait_patiently(std::nullopt, "at the end of a context");
  if (call.forward() != cu::success || !has_ended())
    return;
  forget_kernels();
  capture_guard().ended_with(context);
  device_channel::close(call.owner(), *id);
}

context_handle started_context(int device) {
  return loaded_driver() != nullptr ? primary_context(device) : nullptr;
}

} // namespace

void wait_before_unmapping(const std::shared_ptr<device_channel>& channel) {
  const std::scoped_lock lock(readers().mutex);
  readers().channels.insert(channel);
}

void unmap(intercepted_call& /*call*/) {
  // Held throughout, so that another thread's unmapping waits too.
  const std::scoped_lock lock(readers().mutex);
  for (const std::weak_ptr<device_channel>& reader : std::exchange(readers().channels, {}))
    if (const std::shared_ptr<device_channel> channel = reader.lock())
      channel->wait_patiently(std::nullopt, "before memory is unmapped");
}

void unload(intercepted_call& call) {
  if (call.has_owner())
    wait(call);
  forget_kernels();
}

void reset_current_device(intercepted_call& call) {
  int device = 0;
  if (call.runtime()->get_device(&device) != cu::success)
    return;
  context_handle primary = started_context(device);
  const std::optional<u64> id = id_of(primary);
  // In a context that the program made itself, the CUDA runtime may only unload its own modules.
  end(call, primary, [&] { return id_of(started_context(device)) != id; });
  call.forward();
  forget_kernels();
}

void reset_device(intercepted_call& call, int device) {
  end(call, started_context(device), [] { return true; });
}

void release_device(intercepted_call& call, int device) {
  end(call, started_context(device), [&] { return started_context(device) == nullptr; });
}

// It holds a reference to its primary context, which may be the last.
void destroy_green_context(intercepted_call& call, void* green) {
  context_handle context = nullptr;
  if (loaded_driver() != nullptr && api().cuCtxFromGreenCtx(&context, green) == cu::success)
    release_device(call, device_of(context));
}

void destroy_context(intercepted_call& call, context_handle context) {
  if (loaded_driver() != nullptr)
    end(call, context, [] { return true; });
}

void detach_context(intercepted_call& call, context_handle context) {
  if (loaded_driver() != nullptr)
    end(call, context, [&] { return current_context() != context; });
}

} // namespace debug_print::runtime::cuda

// Brings every form of launch to one, and hands those of annotated kernels to the launch sequence.
#include "cuda/driver/contexts.h"
#include "cuda/driver/loading.h"
#include "cuda/driver/stack.h"
#include "cuda/intercept/handlers.h"
#include "cuda/intercept/hooks.h"
#include "cuda/launch/launch.h"

namespace debug_print::runtime::cuda {
namespace {

// `name` and `has_stub` are as find_kernel() takes them.
void launch(intercepted_call& call, const void* name, launch_config config, bool has_stub = false) {
  // The driver launches a CUkernel in its stream's context, even if the thread has none.
  const stream_scope inside(call.runtime() == nullptr ? config.stream : nullptr);
  if (!call.wake_for(name))
    return;
  config.stream = call.explicit_stream(config.stream);
  const bounded_waits bounded(config.stream);
  const std::shared_ptr<const annotated_kernel> kernel =
      find_kernel(call.owner(), name, call.runtime(), has_stub);
  if (!kernel)
    return;
  if (kernel->is_named_by_handle)
    kernel->count->has_handle_launch = true;
  hook_new_objects(); // a library that was loaded since may be the one that waits
  call.answer(launch_annotated(call.owner(), *kernel, config, [&] { return call.forward(); }));
}

template <class Size>
launch_config config_of(const extended_launch<Size>& given, void** arguments, void** extra) {
  launch_config config{given.grid, given.block, given.shared_bytes, given.stream, arguments, extra};
  config.attributes = {given.attributes, given.attributes != nullptr ? given.attribute_count : 0};
  config.is_cooperative = config.sets(cu::launch_cooperative);
  return config;
}

void await(const std::shared_ptr<const annotated_kernel>& kernel) {
  if (kernel)
    await_launch(*kernel);
}

} // namespace

void launch_kernel(intercepted_call& call, const void* kernel, dimensions grid, dimensions block,
                   void** arguments, size_t shared_bytes, stream_handle stream) {
  launch(call, kernel, {grid, block, shared_bytes, stream, arguments, nullptr});
}

void launch_from_stub(intercepted_call& call, const void* kernel, dimensions grid, dimensions block,
                      void** arguments, size_t shared_bytes, stream_handle stream) {
  launch(call, kernel, {grid, block, shared_bytes, stream, arguments, nullptr}, true);
}

void launch_cooperative_kernel(intercepted_call& call, const void* kernel, dimensions grid,
                               dimensions block, void** arguments, size_t shared_bytes,
                               stream_handle stream) {
  launch(call, kernel, {grid, block, shared_bytes, stream, arguments, nullptr, true});
}

void launch_extended(intercepted_call& call, const runtime_extended_launch* config,
                     const void* kernel, void** arguments) {
  if (config != nullptr)
    launch(call, kernel, config_of(*config, arguments, nullptr));
}

void launch_function(intercepted_call& call, function_handle kernel, unsigned grid_x,
                     unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                     unsigned block_z, unsigned shared_bytes, stream_handle stream,
                     void** arguments, void** extra) {
  launch(call, kernel,
         {{grid_x, grid_y, grid_z},
          {block_x, block_y, block_z},
          shared_bytes,
          stream,
          arguments,
          extra});
}

void launch_cooperative_function(intercepted_call& call, function_handle kernel, unsigned grid_x,
                                 unsigned grid_y, unsigned grid_z, unsigned block_x,
                                 unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                 stream_handle stream, void** arguments) {
  launch(call, kernel,
         {{grid_x, grid_y, grid_z},
          {block_x, block_y, block_z},
          shared_bytes,
          stream,
          arguments,
          nullptr,
          true});
}

void launch_function_extended(intercepted_call& call, const driver_extended_launch* config,
                              function_handle kernel, void** arguments, void** extra) {
  if (config != nullptr)
    launch(call, kernel, config_of(*config, arguments, extra));
}

void launch_by_deprecated_call(intercepted_call& call, function_handle kernel) {
  if (const auto annotated = find_kernel(call.owner(), kernel, nullptr)) {
    ++annotated->count->launches;
    warn_once(fmt::format("{} prints nothing when it is launched by cuLaunch, cuLaunchGrid or "
                          "cuLaunchCooperativeKernelMultiDevice; use cuLaunchKernel",
                          annotated->name));
  }
}

void launch_on_several_devices(intercepted_call& call, launch_on_one_device* launches,
                               unsigned count) {
  if (call.forward() == cu::success)
    for (const launch_on_one_device& one : std::span(launches, count))
      launch_by_deprecated_call(call, one.function);
}

// So that a launch that we miss is at least reported: by its own sites, or at the exit.
void expose_function(intercepted_call& call, function_handle* function) {
  if (call.forward() == cu::success && call.wake_for(*function))
    await(find_kernel(call.owner(), *function, nullptr));
}

void expose_kernel(intercepted_call& call, void** kernel) {
  if (call.forward() == cu::success)
    note_library_kernel(*kernel);
  expose_function(call, reinterpret_cast<function_handle*>(kernel));
}

// The call by which CUDA's guide has a program load its kernels, before one of them waits for another.
void preload_kernel(intercepted_call& call, void* /*attributes*/, const void* kernel) {
  if (call.forward() != cu::success)
    return;
  // Its launch tells of any obstacle.
  if (const auto found = find_kernel(call.owner(), kernel, call.runtime());
      found && found->twin != nullptr)
    make_stack_for(found->listed.stack);
}

void expose_kernel_of_stub(intercepted_call& call, void** /*kernel*/, const void* stub) {
  if (call.forward() == cu::success)
    await(find_kernel(call.owner(), stub, call.runtime()));
}

} // namespace debug_print::runtime::cuda

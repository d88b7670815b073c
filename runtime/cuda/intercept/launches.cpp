// Brings every form of launch to one, and hands those of annotated kernels to the launch sequence.
#include "cuda/driver/contexts.h"
#include "cuda/intercept/handlers.h"
#include "cuda/intercept/hooks.h"
#include "cuda/launch/launch.h"

namespace debug_print::runtime::cuda {
namespace {

struct requested_launch {
  const void* kernel; // as find_kernel() takes it
  launch_config config;
  bool is_cooperative = false; // by the call or by an attribute
  std::span<const launch_attribute> attributes = {};
};

// `forward` makes the program's own call, with the given amount of dynamic shared memory.
template <class Forward>
void launch(intercepted_call& call, requested_launch request, const Forward& forward) {
  // The driver launches a CUkernel in its stream's context, even if the thread has none.
  const stream_scope inside(call.runtime() == nullptr ? request.config.stream : nullptr);
  const std::shared_ptr<const annotated_kernel> kernel =
      find_kernel(call.owner(), request.kernel, call.runtime());
  if (!kernel)
    return;
  hook_new_objects(); // a library that was loaded since may be the one that waits
  request.config.stream = call.explicit_stream(request.config.stream);
  launch_annotated(call.owner(), *kernel, request.config, forward);
}

void launch_through_runtime(typed_call<DEBUG_PRINT_RUNTIME_LAUNCH>& call,
                            const requested_launch& request) {
  const launch_config& given = request.config;
  launch(call, request, [&](u64 shared_bytes) {
    call.forward_with(request.kernel, given.grid, given.block, given.arguments, shared_bytes,
                      given.stream);
  });
}

template <class Size>
requested_launch request_of(const extended_launch<Size>& given, const void* kernel,
                            void** arguments, void** extra) {
  const std::span attributes(given.attributes,
                             given.attributes != nullptr ? given.attribute_count : 0);
  const auto makes_cooperative = [](const launch_attribute& attribute) {
    return attribute.id == cu::launch_cooperative && attribute.value[0] != 0;
  };
  return {kernel,
          {given.grid, given.block, given.shared_bytes, given.stream, arguments, extra},
          std::ranges::any_of(attributes, makes_cooperative),
          attributes};
}

} // namespace

void launch_kernel(typed_call<DEBUG_PRINT_RUNTIME_LAUNCH>& call, const void* kernel,
                   dimensions grid, dimensions block, void** arguments, size_t shared_bytes,
                   stream_handle stream) {
  launch_through_runtime(call, {kernel, {grid, block, shared_bytes, stream, arguments, nullptr}});
}

void launch_cooperative_kernel(typed_call<DEBUG_PRINT_RUNTIME_LAUNCH>& call, const void* kernel,
                               dimensions grid, dimensions block, void** arguments,
                               size_t shared_bytes, stream_handle stream) {
  launch_through_runtime(call,
                         {kernel, {grid, block, shared_bytes, stream, arguments, nullptr}, true});
}

void launch_extended(typed_call<const runtime_extended_launch*, const void*, void**>& call,
                     const runtime_extended_launch* config, const void* kernel, void** arguments) {
  if (config == nullptr)
    return;
  launch(call, request_of(*config, kernel, arguments, nullptr), [&](u64 shared_bytes) {
    runtime_extended_launch changed = *config;
    changed.shared_bytes = shared_bytes;
    call.forward_with(&changed, kernel, arguments);
  });
}

void launch_function(typed_call<DEBUG_PRINT_DRIVER_LAUNCH, void**>& call, function_handle kernel,
                     unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                     unsigned block_y, unsigned block_z, unsigned shared_bytes,
                     stream_handle stream, void** arguments, void** extra) {
  const launch_config config{{grid_x, grid_y, grid_z},
                             {block_x, block_y, block_z},
                             shared_bytes,
                             stream,
                             arguments,
                             extra};
  launch(call, {kernel, config}, [&](u64 bytes) {
    call.forward_with(kernel, grid_x, grid_y, grid_z, block_x, block_y, block_z,
                      static_cast<unsigned>(bytes), stream, arguments, extra);
  });
}

void launch_cooperative_function(typed_call<DEBUG_PRINT_DRIVER_LAUNCH>& call,
                                 function_handle kernel, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, stream_handle stream,
                                 void** arguments) {
  const launch_config config{{grid_x, grid_y, grid_z},
                             {block_x, block_y, block_z},
                             shared_bytes,
                             stream,
                             arguments,
                             nullptr};
  launch(call, {kernel, config, true}, [&](u64 bytes) {
    call.forward_with(kernel, grid_x, grid_y, grid_z, block_x, block_y, block_z,
                      static_cast<unsigned>(bytes), stream, arguments);
  });
}

void launch_function_extended(
    typed_call<const driver_extended_launch*, function_handle, void**, void**>& call,
    const driver_extended_launch* config, function_handle kernel, void** arguments, void** extra) {
  if (config == nullptr)
    return;
  launch(call, request_of(*config, kernel, arguments, extra), [&](u64 shared_bytes) {
    driver_extended_launch changed = *config;
    changed.shared_bytes = static_cast<unsigned>(shared_bytes);
    call.forward_with(&changed, kernel, arguments, extra);
  });
}

void launch_by_deprecated_call(intercepted_call& call, function_handle kernel) {
  if (const auto annotated = find_kernel(call.owner(), kernel, nullptr))
    warn_once(fmt::format("{} prints nothing when it is launched by cuLaunch, cuLaunchGrid or "
                          "cuLaunchCooperativeKernelMultiDevice; use cuLaunchKernel",
                          annotated->name));
}

void launch_on_several_devices(intercepted_call& call, launch_on_one_device* launches,
                               unsigned count) {
  if (call.forward() == cu::success)
    for (const launch_on_one_device& one : std::span(launches, count))
      launch_by_deprecated_call(call, one.function);
}

// With its module bound, a launch that we miss can at least report itself.
void expose_kernel(intercepted_call& call, void** kernel) {
  if (call.forward() == cu::success)
    find_kernel(call.owner(), *kernel, nullptr);
}

void expose_kernel_of_stub(intercepted_call& call, void** /*kernel*/, const void* stub) {
  if (call.forward() == cu::success)
    find_kernel(call.owner(), stub, call.runtime());
}

} // namespace debug_print::runtime::cuda

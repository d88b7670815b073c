// What the runtime's kernel needs to dump masked, scaled or quantized elements, or structs: a
// device_recipe and its tables, and device memory that holds them until the kernel has run.
#ifndef DEBUG_PRINT_CUDA_RECIPES_H
#define DEBUG_PRINT_CUDA_RECIPES_H

#include "cuda/launch/device_channel.h"

namespace debug_print::runtime::cuda {

bool needs_recipe(const host_request& request);

// None for a struct whose values are not all stored in it.
std::optional<std::vector<u8>> write_recipe(const host_request& request, const selection& wanted);

// Calls `launch` with the address of a copy of the recipe, for work that it queues on `stream`.
void with_recipe_on_device(const std::shared_ptr<device_channel>& channel, stream_handle stream,
                           std::span<const u8> recipe, const std::function<void(u64)>& launch);

} // namespace debug_print::runtime::cuda

#endif

// Redirects the intercepted calls of every loaded object to the runtime.
#ifndef DEBUG_PRINT_CUDA_INTERCEPT_HOOKS_H
#define DEBUG_PRINT_CUDA_INTERCEPT_HOOKS_H

#include <debug_print/detail/abi/host_calls.h>

#include <string_view>

namespace debug_print::runtime::cuda {

// Covers the objects that were loaded since the last call. Cheap if there are none.
void hook_new_objects();

// What to give a program that has looked up `real` in the driver: a hook, if the call is intercepted.
void* hooked_driver_function(std::string_view name, void* real);

void module_was_loaded(const detail::module_facts& facts);

} // namespace debug_print::runtime::cuda

#endif

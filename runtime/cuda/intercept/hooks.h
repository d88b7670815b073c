// Redirects the intercepted calls of every loaded object to the runtime.
#ifndef DEBUG_PRINT_CUDA_INTERCEPT_HOOKS_H
#define DEBUG_PRINT_CUDA_INTERCEPT_HOOKS_H

#include <debug_print/detail/abi/host_calls.h>

#include <string_view>

namespace debug_print::runtime::cuda {

// Covers the objects that were loaded since the last call. Cheap if there are none.
void hook_new_objects();

// Leaves a dormant runtime so.
void hook_all_objects();

// The same for `library`, which the program has just opened, and the objects after it. It opens no
// object itself: that would run the initializers of one that is still being loaded.
void hook_opened_library(void* library);

void module_was_loaded(const detail::module_facts& facts);

// Hooks NVRTC too, and does not wait for an annotated file to register.
void attach();
bool is_attached();

// Whether the process is attached, and nothing has needed the session yet. To start that would empty
// the trace, which may be another process's.
bool is_dormant();
void end_dormancy();

// Whether the address is in the runtime itself.
bool is_ours(const void* address);

bool is_hooked(std::string_view symbol);

// What stands for `real`, the function `symbol` that was found from `library`; else `real` itself.
void* hooked_function(std::string_view symbol, void* real, void* library);

// look_ups.cpp

struct known_call;

// What cuGetProcAddress gives for the call.
void* drivers_own(const known_call& call);

// See debug_print_look_up_v1.
void* answer_to_dlsym(void* library, const char* symbol, const void* caller) noexcept;
void* dlsym_hook(void* library, const char* symbol) noexcept;

// A CUDA runtime looks up and launches kernels, thousands in the case of cuBLAS, whose own host code
// would have registered them. So of its calls to the driver, only these are hooked.
bool may_wait(std::string_view drivers_call);

} // namespace debug_print::runtime::cuda

#endif

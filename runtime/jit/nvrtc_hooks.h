// Stands in for NVRTC. A program with no annotation is NVRTC's own business; for any other, the
// worker's results take the place of NVRTC's.
#ifndef DEBUG_PRINT_JIT_NVRTC_HOOKS_H
#define DEBUG_PRINT_JIT_NVRTC_HOOKS_H

#include <span>
#include <string_view>

namespace debug_print::runtime::jit {

// The symbols of the calls that are hooked.
std::span<const char* const> nvrtc_calls();

// What stands for `real`, which is NVRTC's function `symbol`; `real` itself if nothing does.
void* hooked_nvrtc_function(std::string_view symbol, void* real);

} // namespace debug_print::runtime::jit

#endif

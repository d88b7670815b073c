// The runtime's entry points for a process whose annotated kernels come without host code.
#ifndef DEBUG_PRINT_JIT_ATTACH_API_H
#define DEBUG_PRINT_JIT_ATTACH_API_H

#include <cstddef>

#pragma GCC visibility push(default)
extern "C" {

// Hooks NVRTC, and the calls that look kernels up and launch them. The runtime itself starts only
// once one of those kernels turns out to be annotated.
void debug_print_attach_v1() noexcept;

// For a process that may have looked CUDA's functions up already: puts hooks in place of the pointers
// to them that Python's extension modules hold, and of those at `more`.
void debug_print_adopt_v1(void** const* more, std::size_t count) noexcept;

// What dlsym should give the code at `caller`; null if it is to give what it would anyway.
void* debug_print_look_up_v1(void* library, const char* symbol, const void* caller) noexcept;
}
#pragma GCC visibility pop

#endif

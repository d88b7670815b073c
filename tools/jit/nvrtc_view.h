// Makes Clang's preprocessor see a program as NVRTC does, and NVRTC accept the injected headers.
#ifndef DEBUG_PRINT_TOOLS_JIT_NVRTC_VIEW_H
#define DEBUG_PRINT_TOOLS_JIT_NVRTC_VIEW_H

#include "jit/nvrtc.h"

namespace debug_print::tools {

// The program with its sites, whose preamble is its last header. None if it has no annotation, or
// options that NVRTC rejects. Throws `bad_annotation` once the diagnostics are on stderr.
std::optional<job> instrumented(job program);

struct bad_annotation : std::exception {};

} // namespace debug_print::tools

#endif

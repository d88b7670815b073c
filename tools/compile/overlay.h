// The contract between the launcher and the library that it preloads into GCC.
//
// GCC has no option that replaces a file's text. When it opens a file by its own path and reads the
// shadow, includes, #pragma once, __FILE__, diagnostics and dependency files need no repair.
#ifndef DEBUG_PRINT_TOOLS_COMPILE_OVERLAY_H
#define DEBUG_PRINT_TOOLS_COMPILE_OVERLAY_H

namespace debug_print::tools {

// Holds " MAIN/FILE=DESCRIPTOR" for each shadow, where MAIN is the main file of the translation unit
// that reads it. A file is written as DEVICE:INODE, so it is found under any of its names.
constexpr const char* shadows_variable = "_DEBUG_PRINT_SHADOWS";

} // namespace debug_print::tools

#endif

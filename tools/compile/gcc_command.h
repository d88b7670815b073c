// What the launcher needs to know of a GCC command line.
#ifndef DEBUG_PRINT_TOOLS_COMPILE_GCC_COMMAND_H
#define DEBUG_PRINT_TOOLS_COMPILE_GCC_COMMAND_H

#include "base/commands.h"

namespace debug_print::tools {

struct gcc_command {
  std::string compiler;
  arguments sources;         // in C++
  arguments flags;           // all but inputs, outputs, the stage to stop at, and forced includes
  arguments forced_includes; // -include and -imacros, each followed by its file
  arguments definitions;     // -D and -U, each joined to its value
  arguments user_folders;    // of -I
  std::string output;
  std::string cuda_runtime; // the argument that links it
  bool links = false;
  bool precompiles = false;
  bool writes_line_markers = false; // its output is preprocessed text that names its files

  bool defines(std::string_view macro) const;
};

gcc_command parse_gcc_command(const std::string& compiler, const arguments& args);

// Splits text into words as GCC splits a response file.
arguments split_words(std::string_view text);

} // namespace debug_print::tools

#endif

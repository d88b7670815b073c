// What the launcher needs to know of a GCC command line.
#ifndef DEBUG_PRINT_TOOLS_COMMAND_LINE_GCC_COMMAND_H
#define DEBUG_PRINT_TOOLS_COMMAND_LINE_GCC_COMMAND_H

#include "base/commands.h"

namespace debug_print::tools {

struct gcc_command {
  std::string compiler;
  arguments sources;         // in C++
  arguments preprocessed;    // C++ that GCC will not preprocess again
  arguments flags;           // all but inputs, outputs, the stage to stop at, and forced includes
  arguments forced_includes; // -include and -imacros, each followed by its file
  arguments definitions;     // -D and -U, each joined to its value
  arguments user_folders;    // of -I
  std::string output;
  std::string cuda_runtime; // the argument that links it
  bool stops_early = false; // ahead of a program or a shared library
  bool links = false;
  bool is_static = false;
  bool precompiles = false;
  bool writes_line_markers = false; // its output is preprocessed text that names its files

  bool defines(std::string_view macro) const;
};

// Among the flags, the definition of this and a number stands where each input was. An option that
// we do not know to take a value swallows one, and so is noticed.
constexpr std::string_view place_holder = "_DEBUG_PRINT_INPUT_";

gcc_command parse_gcc_command(const std::string& compiler, const arguments& args);

// Splits text into words as GCC splits a response file.
arguments split_words(std::string_view text);

} // namespace debug_print::tools

#endif

// Reads what the real compiler's preprocessor wrote.
#ifndef DEBUG_PRINT_TOOLS_COMPILE_PREPROCESSED_H
#define DEBUG_PRINT_TOOLS_COMPILE_PREPROCESSED_H

#include <string>
#include <string_view>
#include <vector>

namespace debug_print::tools {

// Whether a file that went into the text has the word debug_print, be it in a branch that was
// skipped: another pass may take that branch, and nvcc's passes must declare the same things.
bool sources_mention_debug_print(std::string_view preprocessed);

bool mentions_debug_print(const std::string& path);

// "FILE:LINE" of each debug_print attribute in the text.
std::vector<std::string> annotations_in(const std::string& preprocessed);

} // namespace debug_print::tools

#endif

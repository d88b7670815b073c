// Finds what a mistyped name may have meant.
#ifndef DEBUG_PRINT_CORE_SPELLING_H
#define DEBUG_PRINT_CORE_SPELLING_H

#include <string>
#include <string_view>
#include <vector>

namespace debug_print::runtime {

// "; did you mean 'tile' or 'tiles'?", with up to three of the known names; empty if none is near.
std::string did_you_mean(std::string_view typed, const std::vector<std::string>& known);

} // namespace debug_print::runtime

#endif

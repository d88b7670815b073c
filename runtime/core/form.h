// Records of one form differ only in their thread, pass, address and elements, so all other work on
// them is done once. Forms are numbered in turn, and each stage remembers the latest few.
#ifndef DEBUG_PRINT_CORE_FORM_H
#define DEBUG_PRINT_CORE_FORM_H

#include <cstddef>
#include <cstdint>

namespace debug_print::runtime {

using form_id = std::uint64_t;
constexpr form_id no_form = 0;
constexpr std::size_t form_slots = 64;

} // namespace debug_print::runtime

#endif

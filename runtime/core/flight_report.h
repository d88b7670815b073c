// What is said of a launch that hangs or has faulted.
#ifndef DEBUG_PRINT_CORE_FLIGHT_REPORT_H
#define DEBUG_PRINT_CORE_FLIGHT_REPORT_H

#include <cstdint>
#include <string>

namespace debug_print::runtime {

// The texts are lines, each with its line break.
struct flight_report {
  std::string text;
  std::string legend; // each line starts with a symbol and a space
  std::string cells;  // a symbol for each run of blocks
  std::uint64_t blocks_per_cell = 1;
};

} // namespace debug_print::runtime

#endif

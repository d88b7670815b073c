// Reads a launch's breadcrumbs, and says where its warps are.
#ifndef DEBUG_PRINT_FORMAT_FLIGHT_TEXT_H
#define DEBUG_PRINT_FORMAT_FLIGHT_TEXT_H

#include "core/flight_report.h"
#include "core/record.h"

#include <debug_print/detail/abi/flight.h>

#include <functional>

namespace debug_print::runtime {

struct known_place {
  listed_place listed;
  std::string text;
};

// Throws if the bytes are cut short.
std::vector<known_place> decode_places(std::string_view bytes);

struct site_words {
  std::string expression;
  std::string title;
  std::string file;
  u32 line;
};

// The part of its pool that a launch's trails and ledgers take.
struct crumb_extent {
  u32 first;
  u32 bytes;
};
crumb_extent extent_of(const flight& launch);

struct flight_evidence {
  flight launch;
  std::span<const known_place> places;
  std::function<std::optional<site_words>(u64 id)> find_site;
  std::span<const u8> crumbs;  // of its extent
  std::span<const u8> earlier; // the same, a moment before; empty if it runs no more
};

// The report's first line goes on from `opening`.
flight_report describe_flight(std::string_view opening, const flight_evidence& seen);

} // namespace debug_print::runtime

#endif

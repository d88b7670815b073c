// What a trace's frames say: records, launches and losses, to and from bytes.
#ifndef DEBUG_PRINT_TRACE_CONTENTS_H
#define DEBUG_PRINT_TRACE_CONTENTS_H

#include "core/flight_report.h"
#include "trace/frame.h"

#include <stdexcept>

namespace debug_print::runtime::trace {

// A frame whose checksums hold, but which says something impossible.
struct malformed_frame : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The process that wrote a frame.
struct author {
  u32 process = 0;
  std::optional<int> rank;
};

// A frame's description.
std::string describe_author(const author& by);
std::string describe_record(const author& by, const record& r);

// Each appends a whole frame.
void encode_mark(std::string& out, const author& by, frame_kind begin_or_end);
void encode_launch(std::string& out, const author& by, const finished_launch& launch);
void encode_loss(std::string& out, const author& by, std::string_view message);
void encode_flight(std::string& out, const author& by, const flight_report& report);

// The record must hold all of its selected elements. Those of a large record are not copied: they
// are returned, and must be written next.
[[nodiscard]] std::string_view encode_record(std::string& out, const author& by, const record& r,
                                             frame_kind kind = frame_kind::record);

// Appends a frame for each of the record's parts.
void encode_parts(std::string& out, const author& by, const record& whole);

// Each may throw malformed_frame. A record's elements stay in the frame.
author decode_author(const frame& f);
finished_launch decode_launch(const frame& f);
std::string decode_loss(const frame& f);
flight_report decode_flight(const frame& f);
record decode_record(const frame& f);

} // namespace debug_print::runtime::trace

#endif

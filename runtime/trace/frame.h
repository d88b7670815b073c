// The envelope of a trace file: its preamble, and frames with checksums. docs/trace-format.md is
// the contract; what version 1 says never changes.
#ifndef DEBUG_PRINT_TRACE_FRAME_H
#define DEBUG_PRINT_TRACE_FRAME_H

#include "core/record.h"

#include <bit>

namespace debug_print::runtime::trace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view signature{"\211DPTRACE"};
constexpr std::string_view preamble{"\211DPTRACE\1\0\0\0\r\n\032\n", 16};
constexpr u32 format_version = 1;
constexpr std::string_view frame_signature{"\236FRM"};
constexpr u32 max_description_bytes = u32{1} << 20;

enum class frame_kind : u32 {
  begin = 1,
  record = 2,
  launch = 3,
  loss = 4,
  end = 5,
  filler = 6,
  part = 7,
  flight = 8
};

struct frame_header {
  std::array<char, 4> magic;
  frame_kind kind;
  u64 payload_bytes;
  u64 payload_checksum;
  u64 description_checksum;
  u32 description_bytes;
  u32 checksum; // of the fields above
};
static_assert(sizeof(frame_header) == 40);

struct frame {
  frame_header header;
  std::string_view description;
  std::string_view payload;

  u64 size() const { return sizeof header + description.size() + payload.size(); }
  bool is_intact() const;
};

u64 checksum_of(std::string_view bytes);

// A sum over blocks, so that a payload can be checked in parts. `offset` is that of a block.
u64 payload_checksum(std::string_view part, u64 offset = 0);

// Appends a frame's header and description. The payload must follow.
void start_frame(std::string& out, frame_kind kind, std::string_view description,
                 std::string_view payload);
void start_frame(std::string& out, frame_kind kind, std::string_view description, u64 payload_bytes,
                 u64 checksum);

// The frame at the start of `bytes`, if its header is sound and its end is within them.
std::optional<frame> frame_at(std::string_view bytes);

// Whether `bytes` could be the start of a frame that is longer than they are.
bool is_cut_frame(std::string_view bytes);

inline std::string_view as_chars(std::span<const u8> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::span<const u8> as_octets(std::string_view bytes) {
  return {reinterpret_cast<const u8*>(bytes.data()), bytes.size()};
}

} // namespace debug_print::runtime::trace

#endif

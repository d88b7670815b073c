#include "trace/frame.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstddef>

namespace debug_print::runtime::trace {
namespace {

std::string_view bytes_of(const frame_header& header) {
  return {reinterpret_cast<const char*>(&header), sizeof header};
}

u32 own_checksum(const frame_header& header) {
  return static_cast<u32>(
      checksum_of(bytes_of(header).substr(0, offsetof(frame_header, checksum))));
}

std::optional<frame_header> header_at(std::string_view bytes) {
  if (bytes.size() < sizeof(frame_header) || !bytes.starts_with(frame_signature))
    return std::nullopt;
  const auto header = bit_copy<frame_header>(bytes.front());
  if (header.checksum != own_checksum(header) || header.description_bytes > max_description_bytes)
    return std::nullopt;
  return header;
}

} // namespace

u64 checksum_of(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

u64 payload_checksum(std::string_view part, u64 offset) {
  constexpr u64 block_bytes = element_store::block_bytes;
  u64 sum = 0;
  for (u64 at = 0; at == 0 || at < part.size(); at += block_bytes) {
    // What a device has just written is in no cache.
    for (u64 ahead = at + (4 * block_bytes);
         ahead < std::min<u64>(at + (5 * block_bytes), part.size()); ahead += 64)
      __builtin_prefetch(&part[ahead]);
    sum += checksum_of(part.substr(at, block_bytes)) * ((2 * (offset + at) / block_bytes) + 1);
  }
  return sum;
}

bool frame::is_intact() const {
  return checksum_of(description) == header.description_checksum &&
         payload_checksum(payload) == header.payload_checksum;
}

void start_frame(std::string& out, frame_kind kind, std::string_view description,
                 std::string_view payload) {
  start_frame(out, kind, description, payload.size(), payload_checksum(payload));
}

void start_frame(std::string& out, frame_kind kind, std::string_view description, u64 payload_bytes,
                 u64 checksum) {
  frame_header header{bit_copy<std::array<char, 4>>(frame_signature.front()),
                      kind,
                      payload_bytes,
                      checksum,
                      checksum_of(description),
                      static_cast<u32>(description.size()),
                      0};
  header.checksum = own_checksum(header);
  out += bytes_of(header);
  out += description;
}

std::optional<frame> frame_at(std::string_view bytes) {
  const std::optional<frame_header> header = header_at(bytes);
  if (!header)
    return std::nullopt;
  bytes.remove_prefix(sizeof(frame_header));
  if (header->description_bytes > bytes.size() ||
      header->payload_bytes > bytes.size() - header->description_bytes)
    return std::nullopt;
  return frame{*header, bytes.substr(0, header->description_bytes),
               bytes.substr(header->description_bytes, header->payload_bytes)};
}

bool is_cut_frame(std::string_view bytes) {
  if (bytes.size() < sizeof(frame_header))
    return frame_signature.starts_with(bytes.substr(0, frame_signature.size()));
  return header_at(bytes) && !frame_at(bytes);
}

} // namespace debug_print::runtime::trace

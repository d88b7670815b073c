// Room at the end of a trace for one large record. Its elements go there as they arrive, so that
// the record never lies in memory, and its frame's header is written last.
#ifndef DEBUG_PRINT_TRACE_RESERVED_FRAME_H
#define DEBUG_PRINT_TRACE_RESERVED_FRAME_H

#include "trace/contents.h"

#include <deque>
#include <future>

namespace debug_print::runtime::trace {

class reserved_frame final : public element_store {
public:
  // Appends room for a record to the file, whose append lock the caller holds. Null if the file
  // cannot grow so; it is then as it was. The sizes are those of the message's two parts.
  static std::shared_ptr<reserved_frame> append(int file, const author& by, u64 front_bytes,
                                                u64 bytes);

  reserved_frame(int file, const author& by, u64 start, u64 payload, u64 bytes)
      : file_(file), author_(by), start_(start), payload_(payload), bytes_(bytes) {}
  // A record that arrived whole, and was not wanted, becomes a filler.
  ~reserved_frame() override;
  reserved_frame(const reserved_frame&) = delete;
  reserved_frame& operator=(const reserved_frame&) = delete;

  void write(u64 offset, std::span<const u8> bytes) override;

  // Makes the room the record's frame. Returns an error number.
  int seal(const record& r);

private:
  struct stretch {
    u64 offset; // in the payload
    u64 size;
  };

  void sum_in_background();
  void await_sums(size_t most_left);
  int seal_as(frame_kind kind, std::string description, u64 payload_bytes);
  void write_at(u64 offset, std::string_view bytes);

  int file_; // not in append mode; it belongs to the writer
  author author_;
  u64 start_;
  u64 payload_;
  u64 bytes_; // of the elements, padded to a quad
  u64 missing_ = bytes_;
  u64 checksum_ = 0; // of the blocks before the last
  std::vector<stretch> unsummed_;
  u64 unsummed_bytes_ = 0;
  std::deque<std::future<std::optional<u64>>> sums_; // yet to be added; empty if a read failed
  std::string last_block_;                           // which may end in padding
  int error_ = 0;
  bool sealed_ = false;
};

} // namespace debug_print::runtime::trace

#endif

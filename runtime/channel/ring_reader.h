// The host's end of the ring: reads chunks in order, and joins them into messages.
#ifndef DEBUG_PRINT_CHANNEL_RING_READER_H
#define DEBUG_PRINT_CHANNEL_RING_READER_H

#include "core/record.h"

#include <debug_print/detail/abi/ring.h>
#include <debug_print/detail/device/machine.h>

#include <functional>
#include <unordered_map>

namespace debug_print::runtime {

// Memory for a ring and its mailbox. It is ours rather than CUDA's, so it outlives a device reset.
class ring_memory {
public:
  explicit ring_memory(u64 capacity);
  ~ring_memory();
  ring_memory(const ring_memory&) = delete;
  ring_memory& operator=(const ring_memory&) = delete;

  u8* data() const { return data_; }
  u64 size() const { return capacity_ + mailbox_bytes; }
  u64 capacity() const { return capacity_; }
  u64 salt() const { return salt_; }
  mailbox& box() const { return *reinterpret_cast<mailbox*>(data_ + capacity_); }

  // The records of all finished launches lie before this position.
  u64 horizon() const;

  // The producers' state, for producers that see this memory at `mapped`.
  ring producer_state(u8* mapped, bool drop_when_full, u64 patience) const;

private:
  static constexpr u64 mailbox_bytes = 4096;
  static_assert(sizeof(mailbox) <= mailbox_bytes);

  u64 capacity_;
  u64 salt_;
  u8* data_;
};

struct arrival {
  shared_bytes bytes; // with no owner, they last only until the reader goes on
  u32 launch;
  std::shared_ptr<element_store> store; // has all that follows the front, if it is set
};

class ring_reader {
public:
  using consumer = std::function<void(arrival&&)>;
  using store_maker = std::function<std::shared_ptr<element_store>(u64 front_bytes, u64 bytes)>;

  ring_reader(const ring_memory& memory, consumer deliver, store_maker make_store)
      : memory_(memory), deliver_(std::move(deliver)), make_store_(std::move(make_store)) {}

  // Reads up to about `budget` bytes. Returns whether it found a chunk.
  bool read(u64 budget);

  // Also reads the complete chunks within `distance` bytes that lie behind one whose writer has
  // died or is slow. Their room stays taken until the chunks before them are complete.
  void read_past_holes(u64 distance);

  // Forgets the unfinished messages of a launch, or of all. Returns how many that loses.
  u64 abandon(std::optional<u32> launch);

  // Tells waiting producers that the reader is alive. Any thread may call it.
  void beat();

  u64 position() const { return tail_; }

  // Whether read_past_holes() has passed a chunk that is still unfinished.
  bool is_behind_hole() const { return tail_ < furthest_; }

private:
  struct partial {
    arrival message;
    u8* bytes; // those of the message
    u32 total_quads;
    u32 missing_quads;
    bool has_start;
  };

  bool matches_seal(u64 position) const;
  chunk_header* complete_chunk_at(u64 position) const;
  partial start_message(const chunk_header& header) const;
  std::span<const u8> contents_of(const chunk_header& header, u64 position);
  // Returns the chunk's message if that is now whole. One of a single chunk stays where it is.
  std::optional<arrival> take(const chunk_header& header, u64 position);
  std::optional<arrival> add_part(const chunk_header& header, std::span<const u8> contents);
  void release_room();

  const ring_memory& memory_;
  consumer deliver_;
  store_maker make_store_;
  u64 tail_ = 0;
  u64 released_ = 0; // the tail that producers know
  u64 furthest_ = 0;
  std::vector<u8> unwrapped_; // the latest chunk that went past the ring's end
  std::unordered_map<u64, partial> partials_;
};

} // namespace debug_print::runtime

#endif

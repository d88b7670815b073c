#include "trace/reserved_frame.h"

#include "core/threads.h"
#include "core/writing.h"

#include <fcntl.h>
#include <unistd.h>

namespace debug_print::runtime::trace {
namespace {

constexpr u64 page_bytes = 4096;
constexpr u64 kernel_name_bytes = 16384;

constexpr u64 bytes_summed_at_once = u64{2} << 20;

// What follows the elements: their padding, and a filler frame that takes that in.
constexpr u64 trailer_bytes = 64;

} // namespace

std::shared_ptr<reserved_frame> reserved_frame::append(int file, const author& by, u64 front_bytes,
                                                       u64 bytes) {
  const off_t end = lseek(file, 0, SEEK_END);
  // A description repeats the name, and spells out the layout.
  const u64 description_bytes = (8 * front_bytes) + kernel_name_bytes;
  if (end <= 0 || description_bytes + page_bytes > max_description_bytes)
    return nullptr;
  const auto start = static_cast<u64>(end);
  const u64 payload = divide_up(start + description_bytes, page_bytes) * page_bytes;
  write_signal_guard guard;
  if (fallocate(file, 0, end, static_cast<off_t>(payload + bytes + trailer_bytes - start)) == 0)
    return std::make_shared<reserved_frame>(file, by, start, payload, bytes);
  guard.discard_pending();
  if (lseek(file, 0, SEEK_END) != end)
    std::ignore = ftruncate(file, end);
  return nullptr;
}

reserved_frame::~reserved_frame() {
  if (!sealed_ && missing_ == 0)
    seal_as(frame_kind::filler, describe_author(author_), bytes_);
}

void reserved_frame::write_at(u64 offset, std::string_view bytes) {
  while (error_ == 0 && !bytes.empty()) {
    const ssize_t written = pwrite(file_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written >= 0) {
      bytes.remove_prefix(static_cast<size_t>(written));
      offset += static_cast<u64>(written);
    } else if (errno != EINTR) {
      error_ = errno;
    }
  }
}

void reserved_frame::write(u64 offset, std::span<const u8> bytes) {
  std::string_view blocks = as_chars(bytes);
  if (offset + bytes.size() == bytes_) {
    last_block_ = blocks.substr((blocks.size() - 1) / block_bytes * block_bytes);
    blocks.remove_suffix(last_block_.size());
  }
  write_at(payload_ + offset, as_chars(bytes));
  missing_ -= bytes.size();
  if (blocks.empty())
    return;
  // The last blocks are summed here, while the threads finish with the earlier ones.
  if (missing_ < bytes_summed_at_once && unsummed_.empty()) {
    checksum_ += payload_checksum(blocks, offset);
    return;
  }
  unsummed_.push_back({offset, blocks.size()});
  unsummed_bytes_ += blocks.size();
  if (unsummed_bytes_ >= bytes_summed_at_once)
    sum_in_background();
}

// Reads the blocks back from the file, since their room in the ring has been given up.
void reserved_frame::sum_in_background() {
  await_sums(3);
  unsummed_bytes_ = 0;
  sums_.push_back(in_background([file = file_, payload = payload_,
                                 all = std::exchange(unsummed_, {})]() -> std::optional<u64> {
    u64 sum = 0;
    std::string blocks;
    for (const auto& [offset, size] : all) {
      blocks.resize(size);
      if (std::cmp_not_equal(pread(file, blocks.data(), size, static_cast<off_t>(payload + offset)),
                             size))
        return std::nullopt;
      sum += payload_checksum(blocks, offset);
    }
    return sum;
  }));
}

void reserved_frame::await_sums(size_t most_left) {
  for (; sums_.size() > most_left; sums_.pop_front()) {
    const std::optional<u64> sum = sums_.front().get();
    checksum_ += sum.value_or(0);
    error_ = error_ == 0 && !sum ? EIO : error_;
  }
}

int reserved_frame::seal(const record& r) {
  return seal_as(frame_kind::record, describe_record(author_, r), r.kept_count() * r.item_bytes);
}

int reserved_frame::seal_as(frame_kind kind, std::string description, u64 payload_bytes) {
  sealed_ = true;
  if (!unsummed_.empty())
    sum_in_background();
  await_sums(0);
  const u64 padding = bytes_ - payload_bytes;
  if (description.size() > payload_ - start_ - sizeof(frame_header))
    return ENAMETOOLONG;

  std::string filler = describe_author(author_);
  filler.resize(padding + trailer_bytes - sizeof(frame_header));
  std::string bytes;
  start_frame(bytes, frame_kind::filler, filler, {});
  write_at(payload_ + payload_bytes, bytes);

  description.resize(payload_ - start_ - sizeof(frame_header));
  const std::string_view last(last_block_.data(), last_block_.size() - padding);
  bytes.clear();
  start_frame(bytes, kind, description, payload_bytes,
              checksum_ + payload_checksum(last, bytes_ - last_block_.size()));
  write_at(start_, bytes);
  return error_;
}

} // namespace debug_print::runtime::trace

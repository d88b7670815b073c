#include "channel/ring_reader.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <system_error>

namespace debug_print::runtime {
namespace {

// Odd, so that no stamp is zero, as fresh memory is.
u64 random_salt() {
  std::random_device source;
  return (u64{source()} << 32) | source() | 1;
}

u8* map_zeros(u64 size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "cannot allocate the ring");
  return static_cast<u8*>(memory);
}

} // namespace

ring_memory::ring_memory(u64 capacity)
    : capacity_(capacity), salt_(random_salt()), data_(map_zeros(size())) {}

ring_memory::~ring_memory() { munmap(data_, size()); }

ring ring_memory::producer_state(u8* mapped, bool drop_when_full, u64 patience) const {
  ring state{};
  state.bytes = mapped;
  state.capacity = capacity_;
  state.host = reinterpret_cast<mailbox*>(mapped + capacity_);
  state.salt = salt_;
  state.patience = patience;
  state.chunk_quads =
      static_cast<u32>((std::min<u64>(capacity_ / 4, 16384) - sizeof(chunk_header)) / sizeof(quad));
  state.drop_when_full = drop_when_full;
  return state;
}

chunk_header* ring_reader::complete_chunk_at(u64 position) const {
  auto* header =
      reinterpret_cast<chunk_header*>(memory_.data() + (position & (memory_.capacity() - 1)));
  // Acquires the chunk's contents, which its writer released with the stamp.
  return machine::load(&header->stamp) == (memory_.salt() ^ position) ? header : nullptr;
}

std::optional<shared_bytes> ring_reader::take(const chunk_header& header, u64 position) {
  if (header.total_quads == 0) // read_past_holes() has had it
    return std::nullopt;
  const size_t total = size_t{header.total_quads} * sizeof(quad);
  const auto start = [&] {
    return partial{std::make_shared_for_overwrite<u8[]>(total), header.total_quads, header.launch,
                   false};
  };
  partial single;
  partial* into = &single;
  if (header.quads == header.total_quads) {
    single = start();
  } else {
    auto found = partials_.find(header.message);
    into = &(found != partials_.end() ? found : partials_.emplace(header.message, start()).first)
                ->second;
  }

  const u64 offset = (position + sizeof header) & (memory_.capacity() - 1);
  const size_t size = header.quads * sizeof(quad);
  const size_t before_wrap = std::min(size, memory_.capacity() - offset);
  u8* to = into->bytes.get() + (header.first_quad * sizeof(quad));
  std::memcpy(to, memory_.data() + offset, before_wrap);
  std::memcpy(to + before_wrap, memory_.data(), size - before_wrap);
  into->has_start = into->has_start || header.first_quad == 0;
  into->missing_quads -= header.quads;
  if (into->missing_quads != 0)
    return std::nullopt;

  shared_bytes whole{{into->bytes.get(), total}, std::move(into->bytes)};
  if (into != &single)
    partials_.erase(header.message);
  return whole;
}

bool ring_reader::read(u64 budget) {
  const u64 start = tail_;
  while (tail_ - start < budget) {
    const chunk_header* found = complete_chunk_at(tail_);
    if (found == nullptr)
      break;
    const chunk_header header = *found;
    std::optional<shared_bytes> whole = take(header, tail_);
    tail_ += chunk_bytes(header.quads);
    // Releases the room, now that the copy is done, and before the slow part.
    machine::store(&memory_.box().tail, tail_);
    beat();
    if (whole)
      deliver_(std::move(*whole), header.launch);
  }
  return tail_ != start;
}

void ring_reader::read_past_holes(u64 distance) {
  read(memory_.capacity());
  // Backwards: whenever a chunk is seen, its thread's earlier ones are then seen too.
  std::vector<u64> found;
  for (u64 ahead = std::min(distance, memory_.capacity()); ahead != 0; ahead -= cell_bytes)
    if (complete_chunk_at(tail_ + ahead - cell_bytes) != nullptr)
      found.push_back(tail_ + ahead - cell_bytes);
  for (; !found.empty(); found.pop_back()) {
    chunk_header* header = complete_chunk_at(found.back());
    std::optional<shared_bytes> whole = take(*header, found.back());
    header->total_quads = 0;
    furthest_ = found.back();
    if (whole)
      deliver_(std::move(*whole), header->launch);
  }
}

u64 ring_reader::abandon(std::optional<u32> launch) {
  u64 lost = 0;
  std::erase_if(partials_, [&](const auto& entry) {
    const partial& unfinished = entry.second;
    const bool ends = !launch || unfinished.launch == *launch;
    // A producer that could not send the start has counted the loss itself, if it lived to.
    lost += ends && (unfinished.has_start || !launch) ? 1 : 0;
    return ends;
  });
  return lost;
}

void ring_reader::beat() { machine::store(&memory_.box().pulse, ++pulse_); }

} // namespace debug_print::runtime

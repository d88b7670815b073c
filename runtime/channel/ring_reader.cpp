#include "channel/ring_reader.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <system_error>
#include <thread>

namespace debug_print::runtime {
namespace {

constexpr size_t largest_in_memory = size_t{1} << 20; // unless there is no store for it
constexpr u64 largest_unreleased = 32768;

static_assert(block_quads * sizeof(quad) == element_store::block_bytes);

// Odd, so that no stamp is zero, as fresh memory is.
u64 random_salt() {
  std::random_device source;
  return (u64{source()} << 32) | source() | 1;
}

u8* map_zeros(u64 size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(),
                            "cannot allocate a ring of DEBUG_PRINT_BUFFER bytes");
  madvise(memory, size, MADV_HUGEPAGE); // fewer pages to pin, and for the GPU to look up
  return static_cast<u8*>(memory);
}

} // namespace

ring_memory::ring_memory(u64 capacity)
    : capacity_(capacity), salt_(random_salt()), data_(map_zeros(size())) {}

ring_memory::~ring_memory() { munmap(data_, size()); }

u64 ring_memory::horizon() const {
  u64 highest = machine::load(&box().horizon);
  for (const u64& own : box().slot_horizons)
    highest = std::max(highest, machine::load(&own));
  return highest;
}

ring ring_memory::producer_state(u8* mapped, bool drop_when_full, u64 patience) const {
  ring state{};
  state.bytes = mapped;
  state.capacity = capacity_;
  state.host = reinterpret_cast<mailbox*>(mapped + capacity_);
  state.salt = salt_;
  state.patience = patience;
  state.chunk_quads =
      static_cast<u32>(std::clamp<u64>(capacity_ / 128 / sizeof(quad), block_quads, 4096));
  state.drop_when_full = drop_when_full;
  return state;
}

bool ring_reader::matches_seal(u64 position) const {
  const auto quad_at = [&](u64 index) {
    const auto* const words = reinterpret_cast<const u64*>(
        memory_.data() + ((position + (index * sizeof(quad))) & (memory_.capacity() - 1)));
    return quad{machine::load(words), machine::load(words + 1)};
  };
  const std::array front{quad_at(0), quad_at(1)};
  const auto header = bit_copy<chunk_header>(front);
  u64 seal = add_to_seal(header.stamp, front.back());
  for (u32 i = 0; i < std::min<u32>(header.quads, max_sealed_quads); ++i)
    seal = add_to_seal(seal, quad_at(front.size() + i));
  return seal == header.message;
}

chunk_header* ring_reader::complete_chunk_at(u64 position) const {
  auto* header =
      reinterpret_cast<chunk_header*>(memory_.data() + (position & (memory_.capacity() - 1)));
  // Acquires the chunk's contents, which its writer released with the stamp.
  const u64 stamp = machine::load(&header->stamp);
  const u64 expected = memory_.salt() ^ position;
  if (stamp != (expected ^ is_sealed))
    return stamp == expected ? header : nullptr;
  if (!matches_seal(position))
    return nullptr;
  header->stamp = expected; // read_past_holes() may change the header, and come here again
  return header;
}

ring_reader::partial ring_reader::start_message(const chunk_header& header) const {
  size_t size = size_t{header.total_quads} * sizeof(quad);
  const size_t front = header.front_quads * sizeof(quad);
  std::shared_ptr<element_store> store;
  if (front != 0 && size > largest_in_memory)
    store = make_store_(front, size - front);
  size = store ? front : size;
  std::shared_ptr<u8[]> owner = std::make_shared_for_overwrite<u8[]>(size);
  u8* const bytes = owner.get();
  return {{{{bytes, size}, std::move(owner)}, header.launch, std::move(store)},
          bytes,
          header.total_quads,
          header.total_quads,
          false};
}

std::span<const u8> ring_reader::contents_of(const chunk_header& header, u64 position) {
  const u8* const start = memory_.data() + ((position + sizeof header) & (memory_.capacity() - 1));
  const u8* const end = memory_.data() + memory_.capacity();
  const size_t size = header.quads * sizeof(quad);
  if (start + size <= end)
    return {start, size};
  unwrapped_.assign(start, end);
  unwrapped_.insert(unwrapped_.end(), memory_.data(), memory_.data() + (size - unwrapped_.size()));
  return unwrapped_;
}

std::optional<arrival> ring_reader::take(const chunk_header& header, u64 position) {
  if (header.total_quads == 0) // read_past_holes() has had it
    return std::nullopt;
  const std::span<const u8> contents = contents_of(header, position);
  if (header.quads == header.total_quads)
    return arrival{{contents, nullptr}, header.launch, nullptr};
  return add_part(header, contents);
}

std::optional<arrival> ring_reader::add_part(const chunk_header& header,
                                             std::span<const u8> contents) {
  auto found = partials_.find(header.message);
  if (found == partials_.end())
    found = partials_.emplace(header.message, start_message(header)).first;
  partial& into = found->second;
  // The blocks of a grid disagree about the extents. The record stays unfinished, and is counted.
  if (header.total_quads != into.total_quads) {
    into.has_start = true;
    into.missing_quads = ~u32{0};
    return std::nullopt;
  }
  if (into.message.store && header.first_quad >= header.front_quads)
    into.message.store->write((header.first_quad - header.front_quads) * sizeof(quad), contents);
  else
    std::ranges::copy(contents, into.bytes + (header.first_quad * sizeof(quad)));
  into.has_start = into.has_start || header.first_quad == 0;
  into.missing_quads -= header.quads;
  if (into.missing_quads != 0)
    return std::nullopt;
  return std::move(partials_.extract(found).mapped().message);
}

bool ring_reader::read(u64 budget) {
  const u64 start = tail_;
  while (tail_ - start < budget) {
    const chunk_header* found = complete_chunk_at(tail_);
    if (found == nullptr)
      break;
    const chunk_header header = *found;
    // What the device has written is in no cache.
    for (u64 ahead = 2048; ahead < 2048 + (3 * chunk_alignment); ahead += chunk_alignment)
      __builtin_prefetch(memory_.data() + ((tail_ + ahead) & (memory_.capacity() - 1)));
    std::optional<arrival> whole = take(header, tail_);
    tail_ += chunk_bytes(header.quads);
    // Before the slow part, unless that needs the chunk.
    if (whole && whole->bytes.owner)
      release_room();
    if (whole)
      deliver_(std::move(*whole));
    // Not for each small record, since waiting producers read that cache line across the bus.
    if (tail_ - released_ >= std::min(largest_unreleased, memory_.capacity() / 16))
      release_room();
  }
  if (tail_ != released_)
    release_room();
  return tail_ != start;
}

void ring_reader::release_room() {
  released_ = tail_;
  machine::store(&memory_.box().tail, tail_);
  beat();
}

void ring_reader::read_past_holes(u64 distance) {
  read(memory_.capacity());
  // Backwards: whenever a chunk is seen, its thread's earlier ones are then seen too. A sealed one
  // may still be on the bus, and is given time.
  std::vector<u64> found;
  u64 ahead = std::min(distance, memory_.capacity());
  while (ahead != 0 && complete_chunk_at(tail_ + ahead - chunk_alignment) == nullptr)
    ahead -= chunk_alignment;
  if (ahead != 0)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  for (; ahead != 0; ahead -= chunk_alignment)
    if (complete_chunk_at(tail_ + ahead - chunk_alignment) != nullptr)
      found.push_back(tail_ + ahead - chunk_alignment);
  for (; !found.empty(); found.pop_back()) {
    chunk_header* header = complete_chunk_at(found.back());
    std::optional<arrival> whole = take(*header, found.back());
    header->total_quads = 0;
    furthest_ = found.back();
    if (whole)
      deliver_(std::move(*whole));
  }
}

u64 ring_reader::abandon(std::optional<u32> launch) {
  u64 lost = 0;
  std::erase_if(partials_, [&](const auto& entry) {
    const partial& unfinished = entry.second;
    const bool ends = !launch || unfinished.message.launch == *launch;
    // A producer that could not send the start has counted the loss itself, if it lived to.
    lost += ends && (unfinished.has_start || !launch) ? 1 : 0;
    return ends;
  });
  return lost;
}

void ring_reader::beat() { machine::add(&memory_.box().pulse, 1); }

} // namespace debug_print::runtime

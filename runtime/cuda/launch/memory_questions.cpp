#include "cuda/launch/memory_questions.h"

#include "core/threads.h"
#include "cuda/driver/memory.h"

#include <debug_print/detail/device/machine.h>

#include <thread>

namespace debug_print::runtime::cuda {
namespace {

// Where the heap of a kernel's malloc may lie. CUDA does not count it as allocated, and keeps one of the
// default size among its own addresses.
address_range device_heap(size_t bytes) {
  constexpr size_t default_bytes = 8 << 20;
  return bytes > default_bytes ? all_addresses : address_range{0x2'0000'0000, 0x2'ffff'ffff};
}

address_range look_up(session& s, context_handle context, size_t heap_bytes, u64 address) {
  try {
    const context_scope inside(context);
    const relaxed_capture_scope relaxed;
    if (const std::optional<address_range> readable = readable_around(address))
      return *readable;
    if (const address_range heap = device_heap(heap_bytes); heap.holds(address))
      return heap;
    s.launches().note_stray(address, distance_from_allocations(address));
    return {address, 0};
  } catch (const std::exception&) {
    return all_addresses; // the context has ended
  }
}

void answer(session& s, context_handle context, size_t heap_bytes, memory_question& asked) {
  const guest_scope guest;
  // A late answer must not overwrite that to the next question.
  static auto& mutex = *new std::mutex;
  const u64 number = machine::load(&asked.number);
  const address_range found = look_up(s, context, heap_bytes, machine::load(&asked.address));
  const std::scoped_lock lock(mutex);
  if (machine::load(&asked.answered) >= number)
    return;
  machine::store(&asked.first, found.first);
  machine::store(&asked.last, found.last);
  machine::store(&asked.answered, number);
}

} // namespace

void answer_in_background(session& s, context_handle context, size_t heap_bytes,
                          std::shared_ptr<ring_memory> ring) {
  const signals_blocked blocked;
  std::thread([&s, context, heap_bytes, ring = std::move(ring)] {
    answer(s, context, heap_bytes, ring->box().asked);
  }).detach();
}

} // namespace debug_print::runtime::cuda

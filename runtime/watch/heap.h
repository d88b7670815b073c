// Learns from the program's allocator that the heap block around an address has been freed.
//
// Calls of `free` and `realloc` are redirected as CUDA's are. A sanitizer's allocator has hooks of its own.
#ifndef DEBUG_PRINT_WATCH_HEAP_H
#define DEBUG_PRINT_WATCH_HEAP_H

#include "core/record.h"

namespace debug_print::runtime {

// The sooner the better: a pointer to `free` that the program has already copied goes round the hook.
void listen_to_allocator();

struct heap_slot;

class followed_address {
public:
  followed_address() = default;
  ~followed_address();
  followed_address(const followed_address&) = delete;
  followed_address& operator=(const followed_address&) = delete;

  // Forgets the earlier address, and its fate.
  void follow(u64 address);

  bool is_freed() const;
  // Whether it is freed, and `other` was in the same block.
  bool is_freed_with(u64 other) const;

  // The size of the block at `start`, if that is known because this one was reallocated to it.
  std::optional<u64> bytes_of_successor(u64 start) const;

private:
  heap_slot* slot_ = nullptr;
};

} // namespace debug_print::runtime

#endif

#include "core/reentry.h"

#include "core/record.h"

#include <dlfcn.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>

namespace debug_print::runtime {
namespace {

struct thread_state {
  int depth = 0;
  int locks = 0;
  bool in_handler = false;
  u64 ordinary_mask = 0; // the latest that was seen outside a handler
};
thread_local thread_state self;

// A handler on this thread sees the change before anything that follows it, and after all before it.
void count(int& counter, int change) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  counter += change;
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

u64 blocked_signals() {
  sigset_t mask{};
  pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  return bit_copy<u64>(mask);
}

template <class... Functions> bool is_one_of(u64 address, Functions*... functions) {
  return ((address == reinterpret_cast<u64>(functions)) || ...);
}

// With the system calls that it makes, since a tail call may have left no frame of its entry.
bool starts_allocator(u64 function) {
  return is_one_of(function, malloc, calloc, realloc, free, memalign, aligned_alloc, posix_memalign,
                   malloc_trim, brk, sbrk, mmap, mremap, munmap, mprotect, madvise);
}

// A call that will be restarted is interrupted at the instruction, and any other just after it.
bool is_at_system_call(u64 address) {
#ifdef __x86_64__
  constexpr u16 instruction = 0x050f;
#else
  constexpr u32 instruction = 0xd4000001;
#endif
  const auto is_at = [&](u64 place) {
    return bit_copy<std::remove_const_t<decltype(instruction)>>(*bit_copy<const u8*>(place)) ==
           instruction;
  };
  return is_at(address) || is_at(address - sizeof instruction);
}

// The allocator's inner functions have no symbols, but lie around its entry points. So do the calls
// that wait for something, which are told by their system call.
bool runs_near_allocator(u64 address) {
  constexpr u64 reach = u64{32} << 10;
  const auto entry = reinterpret_cast<u64>(&malloc);
  return std::max(address, entry) - std::min(address, entry) < reach && !is_at_system_call(address);
}

bool is_in_cuda(u64 address) {
  Dl_info info;
  return dladdr(bit_copy<void*>(address), &info) != 0 &&
         base_name(info.dli_fname).starts_with("libcuda");
}

} // namespace

inside_runtime::inside_runtime() { count(self.depth, 1); }

inside_runtime::~inside_runtime() { count(self.depth, -1); }

forwarded_call::forwarded_call() : depth_(self.depth) { count(self.depth, -depth_); }

forwarded_call::~forwarded_call() { count(self.depth, depth_); }

void dump_mutex::lock() {
  count(self.locks, 1);
  mutex_.lock();
}

bool dump_mutex::try_lock() {
  count(self.locks, 1);
  if (mutex_.try_lock())
    return true;
  count(self.locks, -1);
  return false;
}

void dump_mutex::unlock() {
  mutex_.unlock();
  count(self.locks, -1);
}

bool dump_mutex::any_is_held_by_this_thread() { return self.locks != 0; }

// A search takes microseconds. A handler blocks its own signal, so there is none to find while the
// thread's mask stays as it was.
entrance::entrance()
    : was_in_handler_(self.in_handler), is_nested_(self.depth != 0 || self.locks != 0) {
  if (const u64 mask = blocked_signals(); is_nested_ || (mask != 0 && mask != self.ordinary_mask)) {
    search_stack();
    if (!is_nested_ && !in_handler_)
      self.ordinary_mask = mask;
  }
  self.in_handler = in_handler_;
}

entrance::~entrance() { self.in_handler = was_in_handler_; }

bool entrance::is_in_signal_handler() { return self.in_handler; }

void entrance::search_stack() {
  const auto visit = [](_Unwind_Context* frame, void* data) {
    entrance& found = *static_cast<entrance*>(data);
    int was_interrupted = 0;
    const u64 address = _Unwind_GetIPInfo(frame, &was_interrupted);
    found.in_handler_ = found.in_handler_ || was_interrupted != 0;
    if (!found.in_handler_)
      return _URC_NO_REASON;
    if (found.is_nested_)
      return _URC_END_OF_STACK;
    found.interrupts_allocator_ = starts_allocator(_Unwind_GetRegionStart(frame)) ||
                                  (was_interrupted != 0 && runs_near_allocator(address));
    if (found.interrupts_allocator_)
      return _URC_END_OF_STACK;
    found.interrupts_cuda_ = found.interrupts_cuda_ || is_in_cuda(address);
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, this);
}

} // namespace debug_print::runtime

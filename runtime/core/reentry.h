// Tells when the runtime is entered by a thread that is in the middle of something: by a signal
// handler, or by the program's own operator new or accessor, which the runtime itself has called.
// Nothing here allocates.
#ifndef DEBUG_PRINT_CORE_REENTRY_H
#define DEBUG_PRINT_CORE_REENTRY_H

#include <mutex>

namespace debug_print::runtime {

// While one lives, this thread is inside the runtime.
class inside_runtime {
public:
  inside_runtime();
  ~inside_runtime();
  inside_runtime(const inside_runtime&) = delete;
  inside_runtime& operator=(const inside_runtime&) = delete;
};

// While one lives, the runtime calls an entry point of its own on the program's behalf.
class forwarded_call {
public:
  forwarded_call();
  ~forwarded_call();
  forwarded_call(const forwarded_call&) = delete;
  forwarded_call& operator=(const forwarded_call&) = delete;

private:
  int depth_;
};

// A mutex that a dump needs.
class dump_mutex {
public:
  void lock();
  bool try_lock();
  void unlock();

  // Also while it waits for one.
  static bool any_is_held_by_this_thread();

private:
  std::mutex mutex_;
};

// What lies below the caller on its stack. Make it before anything else of an entry point.
class entrance {
public:
  entrance();
  ~entrance();
  entrance(const entrance&) = delete;
  entrance& operator=(const entrance&) = delete;

  // The program would not have made this call without us.
  bool is_our_own_doing() const { return is_nested_ && !in_handler_; }

  // A handler has interrupted the runtime or the allocator, so neither may be used.
  bool is_unsafe() const { return in_handler_ && (is_nested_ || interrupts_allocator_); }

  bool interrupts_cuda() const { return interrupts_cuda_; }

  // For the code below an entry point.
  static bool is_in_signal_handler();

private:
  void search_stack();

  bool was_in_handler_;
  bool is_nested_;
  bool in_handler_ = false;
  bool interrupts_allocator_ = false;
  bool interrupts_cuda_ = false;
};

} // namespace debug_print::runtime

#endif

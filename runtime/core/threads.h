// Starts the runtime's own threads.
#ifndef DEBUG_PRINT_CORE_THREADS_H
#define DEBUG_PRINT_CORE_THREADS_H

#include <csignal>
#include <future>

namespace debug_print::runtime {

// A thread that starts meanwhile inherits a full mask, and never takes a signal of the program's.
class signals_blocked {
public:
  signals_blocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous_);
  }
  ~signals_blocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }
  signals_blocked(const signals_blocked&) = delete;
  signals_blocked& operator=(const signals_blocked&) = delete;

private:
  sigset_t previous_{};
};

// If no thread can be started, the work is done by whoever waits for it. It is copied, since
// std::async would then run what the failed attempt has moved from.
template <class Work> auto in_background(const Work& work) {
  const signals_blocked blocked;
  return std::async(work);
}

} // namespace debug_print::runtime

#endif

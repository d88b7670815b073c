// A dump from a signal handler, or from code that the runtime itself calls, never hangs.
// RUN: %cxx %s -pthread -o %t

// RUN: timeout 60 %t raise 2>&1 | FileCheck %s --check-prefix=RAISE --implicit-check-not=debug_print
// RAISE-COUNT-2: tick = {{[12]}}
// RAISE-NEXT: tick = 3

// Each of the handler's dumps is printed or counted, and none of the others is lost.
// RUN: env DEBUG_PRINT_LIMIT=none timeout 60 %t dumps > %t.out 2>&1
// RUN: awk '/^tick = /{n++} /skipped .* in signal/{n+=$3} END{print n}' %t.out | grep -x 300
// RUN: awk '/^pass = /{n++} /^passes /{print n == $2}' %t.out | grep -x 1
// RUN: env DEBUG_PRINT_LIMIT=none timeout 60 %t malloc > %t.out 2>&1
// RUN: awk '/^tick = /{n++} /skipped .* in signal/{n+=$3} END{print n}' %t.out | grep -x 300

// The signal arrives in the middle of a dump.
// RUN: env DEBUG_PRINT_TRACE=%t.trace timeout 60 %t inside 2>&1 | FileCheck %s --check-prefix=INSIDE
// RUN: debug-print show %t.trace 2>&1 | FileCheck %s --check-prefix=STORED
// INSIDE: tick (reentry.cpp:{{[0-9]+}}) is not dumped: its signal handler interrupted
// INSIDE-NEXT: skipped 1 dump in signal handlers
// STORED: pass = 7
// STORED-NEXT: was written with this warning: skipped 1 dump in signal handlers
// RUN: timeout 60 %t exit 2>&1 | FileCheck %s --check-prefix=EXIT
// EXIT: a signal handler called exit in the middle of malloc or of a dump

// RUN: timeout 60 %t new 2>&1 | FileCheck %s --check-prefix=NEW --implicit-check-not=name=
// NEW: name=asked, {{.*}} init
// NEW: name=asked, {{.*}} exit
// NEW-NEXT: [1234]

// RUN: timeout 60 %t locked 2>&1 | FileCheck %s --check-prefix=LOCKED
// LOCKED: pass = 1
// LOCKED-NEXT: pass = 2
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>
#include <utility>

namespace {

constexpr int all_ticks = 300;
volatile std::sig_atomic_t ticks = 0;
bool shows_new = false;
bool raises_at_write = false;

void on_tick(int /*signal*/) {
  if (ticks == all_ticks)
    return;
  [[debug_print]] const int tick = ticks + 1;
  ticks = tick;
}

void fork_and_exit(int /*signal*/) {
  if (fork() == 0)
    _exit(0);
  wait(nullptr);
  std::exit(0);
}

void show(int pass) { [[debug_print(pass)]]; }

template <class Work> int under_timer(Work work) {
  std::thread([] {}).join(); // malloc now takes locks
  const itimerval every{{0, 200}, {0, 200}};
  setitimer(ITIMER_REAL, &every, nullptr);
  int passes = 0;
  while (ticks != all_ticks)
    work(passes++);
  return passes;
}

} // namespace

// The runtime calls this while it holds its lock.
extern "C" ssize_t write(int descriptor, const void* bytes, size_t size) {
  if (std::exchange(raises_at_write, false))
    std::raise(SIGALRM);
  return syscall(SYS_write, descriptor, bytes, size);
}

[[gnu::noinline]] void* operator new(size_t bytes) {
  if (!shows_new)
    return std::malloc(bytes);
  [[debug_print]] size_t asked[1] = {};
  asked[0] = bytes;
  return std::malloc(asked[0]);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t /*bytes*/) noexcept {
  std::free(memory);
}

int main(int /*argc*/, char** argv) {
  const std::string_view mode = argv[1];
  std::signal(SIGALRM, mode == "exit" ? fork_and_exit : on_tick);
  if (mode == "raise") {
    std::raise(SIGALRM);
    kill(getpid(), SIGALRM);
    ualarm(20000, 20000);
    while (ticks < 3)
      pause();
    ualarm(0, 0);
  } else if (mode == "dumps") {
    std::printf("passes %d\n", under_timer(show));
  } else if (mode == "malloc") {
    under_timer([](int pass) {
      static void* volatile held[64];
      std::free(held[pass % 64]);
      held[pass % 64] = std::malloc(16 + ((pass * 7919ULL) % 200000));
    });
  } else if (mode == "inside" || mode == "exit") {
    raises_at_write = true;
    show(7);
  } else if (mode == "new") {
    shows_new = true;
    operator delete(operator new(1234));
  } else if (mode == "locked") {
    flockfile(stdout);
    std::thread(show, 1).join();
    show(2);
    funlockfile(stdout);
  }
}

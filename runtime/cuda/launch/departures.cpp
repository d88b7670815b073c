#include "cuda/launch/departures.h"

#include "core/reentry.h"
#include "core/threads.h"
#include "core/writing.h"
#include "cuda/driver/loaded_objects.h"

#include <alloca.h>
#include <unistd.h>

#include <algorithm>
#include <cstdarg>
#include <thread>

namespace debug_print::runtime::cuda {
namespace {

// Longer than a record is held back, and short enough for a watchdog that ends a hung job.
constexpr std::chrono::seconds patience{2};

void (*wait_for_kernels)() = nullptr;
pid_t owner = 0;

// The driver may block for good, as when the program leaves because another thread hangs in it.
bool waits_in_time() {
  try {
    std::packaged_task<void()> task(wait_for_kernels);
    const std::future<void> done = task.get_future();
    const signals_blocked blocked;
    std::thread(std::move(task)).detach();
    return done.wait_for(patience) == std::future_status::ready;
  } catch (const std::exception&) {
    return false;
  }
}

void before_leaving(std::string_view call) {
  // A child of vfork shares this process's memory, and must touch nothing.
  if (getpid() != owner)
    return;
  const entrance from;
  if (from.is_unsafe() || from.interrupts_cuda() || !waits_in_time())
    warn_in_signal_handler({"the program called ", call,
                            " while the GPU may have been at work; the records of kernels that "
                            "were not waited for may be missing"});
}

template <auto Real, class... Arguments> int exec_hook(Arguments... arguments) {
  before_leaving("exec");
  return Real(arguments...);
}

template <auto Real> void exit_hook(int status) {
  before_leaving("_exit");
  Real(status);
}

// execl and its kin. Nothing is allocated, since a child of vfork may call them.
template <auto Real, bool TakesEnvironment>
int exec_list_hook(const char* path, char* first,
                   ...) { // NOLINT(*-variadic-function*,cert-dcl50-cpp)
  va_list rest;
  size_t count = 1;
  va_start(rest, first);
  for (const char* word = first; word != nullptr; word = va_arg(rest, char*))
    ++count;
  char** const environment = TakesEnvironment ? va_arg(rest, char**) : environ;
  va_end(rest);
  auto** const words = static_cast<char**>(alloca(count * sizeof(char*)));
  words[0] = first;
  va_start(rest, first);
  for (size_t i = 1; i < count; ++i)
    words[i] = va_arg(rest, char*);
  va_end(rest);
  return exec_hook<Real>(path, words, environment);
}

void* hook_for(std::string_view symbol) {
  using path = const char*;
  using list = char* const*;
  static const auto hooks = std::to_array<std::pair<std::string_view, void*>>({
      {"_exit", bit_copy<void*>(&exit_hook<_exit>)},
      {"_Exit", bit_copy<void*>(&exit_hook<_exit>)},
      {"quick_exit", bit_copy<void*>(&exit_hook<quick_exit>)},
      {"execv", bit_copy<void*>(&exec_hook<execv, path, list>)},
      {"execvp", bit_copy<void*>(&exec_hook<execvp, path, list>)},
      {"execve", bit_copy<void*>(&exec_hook<execve, path, list, list>)},
      {"execvpe", bit_copy<void*>(&exec_hook<execvpe, path, list, list>)},
      {"fexecve", bit_copy<void*>(&exec_hook<fexecve, int, list, list>)},
      {"execl", bit_copy<void*>(&exec_list_hook<execve, false>)},
      {"execle", bit_copy<void*>(&exec_list_hook<execve, true>)},
      {"execlp", bit_copy<void*>(&exec_list_hook<execvpe, false>)},
  });
  const auto* found = std::ranges::find(hooks, symbol, &decltype(hooks)::value_type::first);
  return found != hooks.end() ? found->second : nullptr;
}

} // namespace

void wait_before_departures(void (*wait)()) {
  wait_for_kernels = wait;
  owner = getpid();
  const auto own_code = bit_copy<u64>(&hook_for);
  for_each_import([](std::string_view symbol) { return hook_for(symbol) != nullptr; },
                  [&](const loaded_object& object, const import_slot& import) {
                    if (own_code < object.first || own_code > object.last)
                      import.redirect(hook_for(import.symbol));
                  });
}

} // namespace debug_print::runtime::cuda
